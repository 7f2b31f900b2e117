include(GoogleTest)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-Wno-missing-field-initializers)

# Linking the fork record's whole room would put the worker and Boost.Process into every fuzzing build.
add_library(fuzz_targets STATIC target.cpp mutation.cpp time_values.cpp parameters.cpp fork_messages.cpp
            result_files.cpp limits_files.cpp ${PROJECT_SOURCE_DIR}/runner/launch/fork_record.cpp)
target_link_libraries(fuzz_targets PUBLIC benchrun_plan benchrun_protocol benchrun_formats benchrun::api)

add_executable(fuzz_test seeded_test.cpp)
target_link_libraries(fuzz_test PRIVATE fuzz_targets GTest::gtest_main)
gtest_discover_tests(fuzz_test TEST_PREFIX fuzz. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# Compiled in every build, so that it cannot go stale; only scripts/fuzz links it.
add_library(fuzz_entry OBJECT libfuzzer.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_entry -fsanitize=fuzzer)
else()
  target_compile_options(fuzz_targets PUBLIC -O0)
endif()
