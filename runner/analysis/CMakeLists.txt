benchrun_room(analysis USES benchrun_model benchrun_stats fmt::fmt)
