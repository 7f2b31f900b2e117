benchrun_room(layouts USES benchrun_binary benchrun_stats)

# Commands load it while they are timed, so it links only libc, and has as few segments as it can.
benchrun_helper(benchrun-redirect MODULE PLAIN SOURCE redirect/main.cpp USES ${CMAKE_DL_LIBS}
                COMPILE -fno-exceptions LINK -nostartfiles -Wl,-z,noseparate-code,-z,norelro)
set_target_properties(benchrun-redirect PROPERTIES CXX_STANDARD 17)
add_dependencies(benchrun_layouts benchrun-redirect)
