benchrun_room(protocol USES benchrun_model)
