benchrun_room(model USES benchrun_base)
