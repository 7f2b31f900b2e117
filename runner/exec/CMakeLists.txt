benchrun_room(exec USES benchrun_plan benchrun_launch benchrun_profilers)

# Its size is the least peak memory that a command can show, so it links nothing but libc.
benchrun_helper(benchrun-starter PLAIN SOURCE starter/main.cpp LINK -Wl,-z,now)
add_dependencies(benchrun_exec benchrun-starter)
