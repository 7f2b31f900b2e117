benchrun_room(stats USES Boost::headers)
