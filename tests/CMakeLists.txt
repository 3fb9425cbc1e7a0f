find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)
set(cache WARPLINT_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)

file(GLOB sources CONFIGURE_DEPENDS models/*.cpp)
add_executable(model_tests ${sources})
target_link_libraries(model_tests PRIVATE warplint_models GTest::gmock_main)
target_precompile_headers(model_tests PRIVATE ${standard_headers} <gmock/gmock.h>)
gtest_discover_tests(model_tests DISCOVERY_MODE PRE_TEST)

file(GLOB sources CONFIGURE_DEPENDS analyzer/*.cpp rules/*.cpp support/*.cpp)
add_executable(analyzer_tests ${sources})
target_link_libraries(analyzer_tests PRIVATE warplint_analyzer_tools_cli GTest::gmock_main)
target_precompile_headers(analyzer_tests PRIVATE ${standard_headers} ${llvm_headers} <gmock/gmock.h>)
gtest_discover_tests(analyzer_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  PROPERTIES ENVIRONMENT ${cache})

add_test(NAME accuracy COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/accuracy/check.py $<TARGET_FILE:warplint>)
add_test(NAME triton COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/accuracy/triton_kernels.py $<TARGET_FILE:warplint>)
set_tests_properties(accuracy triton PROPERTIES ENVIRONMENT ${cache})

# Debian's own Python is the one that sees its python3-selenium.
foreach(name against_nvcc builds compiler edits execution headers host_programs layers libraries neovim package page process pytorch record
        record_safety server timeline triton_package)
  add_test(NAME ${name} COMMAND /usr/bin/python3 -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/integration)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${cache};WARPLINT=$<TARGET_FILE:warplint>"
                       SKIP_REGULAR_EXPRESSION "OK \\(skipped" TIMEOUT 600)
endforeach()

add_executable(model_benchmark benchmarks/Models.cpp)
target_link_libraries(model_benchmark PRIVATE warplint_analyzer_tools_cli)

# Compiled always, so that it cannot go stale; linked only where libFuzzer is asked for.
add_library(fuzz_entry OBJECT fuzz/Parsers.cpp)
target_link_libraries(fuzz_entry PUBLIC warplint_analyzer_tools_cli)
if(WARPLINT_SANITIZE)
  add_executable(fuzz_parsers)
  target_link_libraries(fuzz_parsers PRIVATE fuzz_entry)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
endif()
