benchrun_room(reach HOT USES benchrun_binary benchrun_model)

# It starts in a benchmark's environment, which may lead to another C++ library.
benchrun_helper(benchrun-watcher PLAIN SOURCE watcher/main.cpp LINK -static-libstdc++ -static-libgcc)
add_dependencies(benchrun_reach benchrun-watcher)
