benchrun_room(layouts USES benchrun_os benchrun_stats)
