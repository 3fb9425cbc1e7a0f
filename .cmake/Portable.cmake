# The program of the wheel and the tarball. It needs only the C library, in the old version of the
# environment's sysroot, and it brings the headers that every parse reads.
set(environment ${WARPLINT_PORTABLE_FROM})
set(sysroot ${environment}/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot)
file(GLOB gcc ${environment}/lib/gcc/*/*)

# The linker takes only what is used.
file(GLOB llvm_libraries ${environment}/lib/libLLVM*.a)
file(GLOB clang_libraries ${environment}/lib/libclang[A-Z]*.a)
set(fmt_library fmt::fmt-header-only)
set(zstd_library ${environment}/lib/libzstd.a)
set(lz4_library ${environment}/lib/liblz4.a)
list(APPEND llvm_libraries ${zstd_library} ${environment}/lib/libz.a pthread dl rt)
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(-fuse-ld=lld -static-libstdc++ -static-libgcc LINKER:--gc-sections
                 # The two preloaded libraries share one list of exports, and each has a part of it.
                 LINKER:--undefined-version
                 # conda's settings for Clang would leave the environment's path in the program.
                 --no-default-config --sysroot=${sysroot})

set(headers lib/warplint/include)
install(DIRECTORY ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include DESTINATION ${headers}/clang
        PATTERN omp*.h EXCLUDE) # links to another package
install(DIRECTORY ${sysroot}/usr/include DESTINATION ${headers}/usr)
install(DIRECTORY ${gcc}/include/c++ DESTINATION ${headers})
install(DIRECTORY ${gcc}/include/c++/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/ DESTINATION ${headers}/c++)

# Each package that has a part in it brings its licence.
install(DIRECTORY ${environment}/share/licenses/ DESTINATION share/doc/warplint/licenses)
foreach(package llvmdev clangdev fmt zlib zstd-static lz4-c-static libstdcxx-devel_linux sysroot_linux kernel-headers_linux)
  file(GLOB record ${environment}/conda-meta/${package}-*.json)
  file(READ ${record} record)
  string(JSON unpacked GET ${record} extracted_package_dir)
  install(DIRECTORY ${unpacked}/info/licenses/ DESTINATION share/doc/warplint/licenses/${package} OPTIONAL)
endforeach()
