benchrun_room(explain USES benchrun_measure)
