# Preloaded into forks. It must not pull in a C++ library, nor have its own calls rewritten as calls to itself.
benchrun_helper(benchrun-alloc MODULE PLAIN SOURCE alloc/preload.cpp USES ${CMAKE_DL_LIBS} LINK -Wl,-z,now
                COMPILE -fno-builtin -fno-exceptions -fasynchronous-unwind-tables -ftls-model=initial-exec
                        -fvisibility=hidden)

# Probes run inside the worker, so they may use nothing that needs a shared library.
file(GLOB_RECURSE probe_sources CONFIGURE_DEPENDS *probe*.cpp)
benchrun_room(probes HOT SOURCES ${probe_sources} USES benchrun_model)
target_link_libraries(benchrun_probes PRIVATE Threads::Threads rt ${CMAKE_DL_LIBS})

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM host_sources ${probe_sources} ${CMAKE_CURRENT_SOURCE_DIR}/alloc/preload.cpp)
benchrun_room(profilers SOURCES ${host_sources} USES benchrun_probes fmt::fmt)
target_link_libraries(benchrun_profilers PRIVATE benchrun_stats benchrun_binary benchrun_formats)
add_dependencies(benchrun_profilers benchrun-alloc)
