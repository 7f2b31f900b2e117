include(GoogleTest)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-Wno-missing-field-initializers)

# Seeds. They are built without this build's flags, so that they are small and the same under a sanitizer.
set(seed_plugin ${CMAKE_CURRENT_BINARY_DIR}/seed_plugin.so)
set(seed_program ${CMAKE_CURRENT_BINARY_DIR}/seed_program)
set(compile_seed ${CMAKE_C_COMPILER} -O2 -ffunction-sections -I${PROJECT_SOURCE_DIR}/plugin-api/include
    ${CMAKE_CURRENT_SOURCE_DIR}/seed_code.c -Wl,--emit-relocs,-z,noseparate-code,-z,norelro)
add_custom_command(OUTPUT ${seed_plugin} ${seed_program} DEPENDS seed_code.c VERBATIM
                   COMMAND ${compile_seed} -shared -fPIC -o ${seed_plugin}
                   COMMAND ${compile_seed} -fno-pie -no-pie -o ${seed_program})

add_library(fuzz_targets STATIC target.cpp mutation.cpp time_values.cpp parameters.cpp fork_messages.cpp
            result_files.cpp limits_files.cpp other_documents.cpp patterns.cpp project_files.cpp elf_files.cpp
            callgrind_output.cpp commands.cpp printed_text.cpp ${seed_plugin} ${seed_program})
set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD ${BENCHRUN_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(fuzz_targets PRIVATE SEED_PLUGIN="${seed_plugin}" SEED_PROGRAM="${seed_program}")
target_link_libraries(fuzz_targets PUBLIC benchrun_plan benchrun_protocol benchrun_formats benchrun_build
                      benchrun_layouts benchrun_reach benchrun_profilers benchrun_exec benchrun::api)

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
