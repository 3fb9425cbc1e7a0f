# Each folder of sources is a library, and may include only what it declares:
#
#   warplint_layer(analyzer/device USES models/kernel WITH llvm)
#
# USES names layers, and brings along those that they use. They must be declared already, so there
# can be no circle. WITH allows the headers of llvm or clang, in this layer alone. A SHARED layer
# is loaded into another program, and takes only headers from those that it uses.
function(warplint_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "SHARED" "" "USES;WITH")
  string(REPLACE "/" "_" target warplint_${folder})
  set(path ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${path}/*.cpp ${path}/*.h)

  set(allowed ${folder})
  set(libraries ${fmt_library})
  foreach(used IN LISTS layer_USES)
    string(REPLACE "/" "_" library warplint_${used})
    if(NOT TARGET ${library})
      message(FATAL_ERROR "${folder} uses ${used}, which is not declared before it")
    endif()
    get_target_property(below ${library} WARPLINT_FOLDERS)
    list(APPEND allowed ${below})
    list(APPEND libraries ${library})
  endforeach()
  list(REMOVE_DUPLICATES allowed)

  set(check ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckLayer.cmake)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.checked)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${path} "-DALLOWED=${allowed};${layer_WITH}" -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${sources} ${check}
    COMMENT "Checking the includes of ${folder}"
    VERBATIM)

  list(FILTER sources EXCLUDE REGEX "/Main\\.cpp$")
  if(layer_SHARED)
    add_library(${target} MODULE ${sources})
    set(libraries "")
  else()
    add_library(${target} STATIC ${sources})
  endif()
  # A target of its own: as a source, the stamp would make each layer wait for those below it.
  add_custom_target(${target}_includes DEPENDS ${stamp})
  add_dependencies(${target} ${target}_includes)
  set_target_properties(${target} PROPERTIES WARPLINT_FOLDERS "${allowed}")
  target_link_libraries(${target} PUBLIC ${libraries})
  if(clang IN_LIST layer_WITH)
    target_link_libraries(${target} PUBLIC ${clang_libraries})
  endif()
  if(layer_WITH)
    target_include_directories(${target} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
    target_link_libraries(${target} PUBLIC ${llvm_libraries})
  endif()
  if(COMMAND use_precompiled_headers AND NOT layer_SHARED)
    use_precompiled_headers(${target} ${layer_WITH})
  endif()
endfunction()
