benchrun_room(base USES fmt::fmt)
