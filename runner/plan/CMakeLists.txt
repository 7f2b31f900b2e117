benchrun_room(plan USES benchrun_options benchrun_stats)
