benchrun_room(plan USES benchrun_options)
