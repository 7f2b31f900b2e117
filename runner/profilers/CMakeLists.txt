# Probes run inside the worker, so they may use nothing that needs a shared library.
file(GLOB_RECURSE probe_sources CONFIGURE_DEPENDS *probe*.cpp)
add_library(benchrun_probes STATIC ${probe_sources})
target_link_libraries(benchrun_probes PUBLIC benchrun_model)

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM host_sources ${probe_sources})
add_library(benchrun_profilers STATIC ${host_sources})
target_link_libraries(benchrun_profilers PUBLIC benchrun_model fmt::fmt)
