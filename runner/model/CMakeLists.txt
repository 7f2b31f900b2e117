benchrun_room(model)
