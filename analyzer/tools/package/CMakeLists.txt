include(CMakePackageConfigHelpers)

# The build folder is laid out as an installation is, so it can stand in CMAKE_PREFIX_PATH too.
set(share ${PROJECT_BINARY_DIR}/share)
configure_file(warplintConfig.cmake ${share}/cmake/warplint/warplintConfig.cmake COPYONLY)
write_basic_package_version_file(${share}/cmake/warplint/warplintConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

set(man ${share}/man/man1/warplint.1)
add_custom_command(
  OUTPUT ${man}
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:warplint> -DMAN=${man} -DVERSION=${PROJECT_VERSION}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/ManPage.cmake
  DEPENDS warplint ManPage.cmake
  VERBATIM)
add_custom_target(man ALL DEPENDS ${man})

if(WARPLINT_PORTABLE_FROM)
  set(CPACK_GENERATOR TGZ)
else()
  set(CPACK_GENERATOR DEB)
  set_target_properties(warplint PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS warplint DESTINATION bin)
install(TARGETS ${preloaded} DESTINATION lib/warplint)
install(DIRECTORY ${share}/ DESTINATION share)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/warplint)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/warplint)

set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The warplint authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "predicts the memory traffic of CUDA kernels from their source")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A linter for coalescing, bank conflicts and cache use. It needs no GPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Headers that every parse reads: Clang's own, and the C++ library's.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${LLVM_VERSION_MAJOR}-dev, g++")
include(CPack)
