benchrun_room(reach HOT USES benchrun_binary benchrun_model)

# It starts in a benchmark's environment, which may lead to another C++ library.
add_executable(benchrun-watcher watcher/main.cpp)
target_include_directories(benchrun-watcher PRIVATE ${PROJECT_SOURCE_DIR}/runner)
target_compile_options(benchrun-watcher PRIVATE -fno-sanitize=all)
target_link_options(benchrun-watcher PRIVATE -static-libstdc++ -static-libgcc -Wl,--as-needed -fno-sanitize=all)
set_target_properties(benchrun-watcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BENCHRUN_HELPER_OUTPUT})
install(TARGETS benchrun-watcher DESTINATION ${BENCHRUN_HELPER_DIR})
add_dependencies(benchrun_reach benchrun-watcher)
