benchrun_room(measure USES benchrun_exec benchrun_formats
              benchrun_layouts benchrun_reach Threads::Threads)
target_compile_definitions(benchrun_measure PUBLIC BENCHRUN_VERSION="${PROJECT_VERSION}")
