set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Makes NAME.inc, which calls add(path, text) for each file under FOLDER.
function(embed name folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  list(FILTER files EXCLUDE REGEX "__pycache__")
  set(calls "")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
    file(READ ${folder}/${file} text)
    string(APPEND calls "add(\"${file}\", R\"embedded(${text})embedded\");\n")
  endforeach()
  file(CONFIGURE OUTPUT ${generated}/${name}.inc CONTENT "@calls@" @ONLY)
endfunction()

embed(BuiltInHeaders ${CMAKE_CURRENT_SOURCE_DIR}/frontend/headers)
embed(RulePages ${PROJECT_SOURCE_DIR}/docs/rules)
embed(Page ${CMAKE_CURRENT_SOURCE_DIR}/output/page)
embed(PythonScripts ${CMAKE_CURRENT_SOURCE_DIR}/frontend/python/scripts)

add_custom_command(
  OUTPUT ${generated}/Options.inc
  COMMAND llvm-tblgen -gen-opt-parser-defs -I ${LLVM_INCLUDE_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/tools/cli/Options.td -o ${generated}/Options.inc
  DEPENDS tools/cli/Options.td
  VERBATIM)

include_directories(SYSTEM ${generated})
add_compile_definitions(WARPLINT_VERSION="${PROJECT_VERSION}")
if(NOT WARPLINT_PORTABLE_FROM)
  set_source_files_properties(frontend/command/ClangCommand.cpp PROPERTIES COMPILE_DEFINITIONS
    WARPLINT_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
endif()

# Text, files and threads.
warplint_layer(analyzer/support USES models/kernel WITH llvm)
warplint_layer(analyzer/support/source USES analyzer/support WITH llvm)
warplint_layer(analyzer/support/storage USES analyzer/support/source WITH llvm)
target_link_libraries(warplint_analyzer_support_storage PUBLIC ${zstd_library})
warplint_layer(analyzer/support/cubin USES models/kernel WITH llvm)
target_link_libraries(warplint_analyzer_support_cubin PUBLIC ${zstd_library} ${lz4_library})

# From a source to its kernels, and to the launches of its host code.
warplint_layer(analyzer/semantics USES models/expr WITH llvm)
warplint_layer(analyzer/device/ptx USES analyzer/semantics analyzer/support/source WITH llvm)
warplint_layer(analyzer/device USES analyzer/device/ptx WITH llvm)
warplint_layer(analyzer/host/workload USES analyzer/support/source WITH llvm)
warplint_layer(analyzer/host/machine USES analyzer/host/workload analyzer/semantics WITH llvm)
warplint_layer(analyzer/host/interpreter USES analyzer/host/machine WITH llvm)
warplint_layer(analyzer/host/library USES analyzer/host/interpreter WITH llvm)
warplint_layer(analyzer/host USES analyzer/host/library WITH llvm)
add_subdirectory(host/runtime)
warplint_layer(analyzer/host/launch USES analyzer/host/workload WITH llvm)
warplint_layer(analyzer/frontend/command USES analyzer/support/source WITH llvm clang)
warplint_layer(analyzer/frontend
  USES analyzer/device analyzer/frontend/command analyzer/host/workload analyzer/support/storage WITH llvm clang)
warplint_layer(analyzer/frontend/edits USES analyzer/frontend rules WITH llvm clang)
warplint_layer(analyzer/frontend/compiler USES analyzer/frontend analyzer/support/cubin models WITH llvm)
warplint_layer(analyzer/frontend/python USES analyzer/support/storage WITH llvm)

# Workload files, and recording a run: our side, and the two libraries that go into the user's
# program. Those need no C++ library there, as the program may bring a newer one, and show it
# nothing but CUDA's names and fopen.
warplint_layer(analyzer/recording/journal USES models/base)
warplint_layer(analyzer/recording
  USES analyzer/host/launch analyzer/recording/journal analyzer/support/storage models WITH llvm)
warplint_layer(analyzer/recording/profile USES analyzer/host/workload WITH llvm)
warplint_layer(analyzer/recording/recorder USES analyzer/recording WITH llvm)
warplint_layer(analyzer/recording/preload SHARED USES analyzer/recording/journal analyzer/support/cubin)
warplint_layer(analyzer/recording/preload/driver SHARED)
set(preloaded warplint_analyzer_recording_preload warplint_analyzer_recording_preload_driver)
target_link_libraries(warplint_analyzer_recording_preload PRIVATE ${zstd_library} ${lz4_library} ${CMAKE_DL_LIBS})
set_target_properties(warplint_analyzer_recording_preload PROPERTIES OUTPUT_NAME warplint-record)
set_target_properties(warplint_analyzer_recording_preload_driver PROPERTIES OUTPUT_NAME warplint-no-driver)
target_link_options(warplint_analyzer_recording_preload_driver PRIVATE LINKER:-soname,libcuda.so.1)
foreach(library IN LISTS preloaded)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warplint)
  target_compile_options(${library} PRIVATE -fno-sanitize=all)
  target_link_options(${library} PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc LINKER:--as-needed
                      LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/recording/preload/exports.map)
endforeach()

# What is said of a file, and the steps that find it out.
warplint_layer(analyzer/result USES analyzer/support/storage rules WITH llvm)
warplint_layer(analyzer/driver/analysis USES analyzer/host/workload analyzer/result WITH llvm)
warplint_layer(analyzer/driver/fixes USES analyzer/driver/analysis analyzer/frontend/edits WITH llvm)
warplint_layer(analyzer/driver/steps USES analyzer/driver/fixes analyzer/frontend/compiler analyzer/host analyzer/recording WITH llvm)
warplint_layer(analyzer/driver/project USES analyzer/driver/steps analyzer/frontend/python WITH llvm clang)

# The wording makes a result of an analysis. The formats see the result alone.
warplint_layer(analyzer/output/wording USES analyzer/driver/analysis WITH llvm)
warplint_layer(analyzer/output USES analyzer/recording/profile analyzer/result WITH llvm)
warplint_layer(analyzer/tools/lsp USES analyzer/driver/project analyzer/output analyzer/output/wording WITH llvm)
warplint_layer(analyzer/tools/cli USES analyzer/tools/lsp analyzer/recording/recorder WITH llvm)
add_custom_target(options DEPENDS ${generated}/Options.inc)
add_dependencies(warplint_analyzer_tools_cli options)

add_executable(warplint tools/cli/Main.cpp)
target_link_libraries(warplint PRIVATE warplint_analyzer_tools_cli)
# Clang and LLVM make many small objects, and run a tenth faster with this allocator.
find_library(mimalloc_library mimalloc)
if(mimalloc_library AND NOT WARPLINT_SANITIZE AND NOT WARPLINT_PORTABLE_FROM)
  target_link_libraries(warplint PRIVATE -Wl,--push-state,--no-as-needed ${mimalloc_library} -Wl,--pop-state)
endif()
add_dependencies(warplint ${preloaded})
add_subdirectory(tools/package)
