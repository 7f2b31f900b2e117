benchrun_room(measure USES benchrun_plan benchrun_launch benchrun_analysis benchrun_console benchrun_profilers
              benchrun_layouts Threads::Threads)
target_compile_definitions(benchrun_measure PUBLIC BENCHRUN_VERSION="${PROJECT_VERSION}")
