benchrun_room(base USES Boost::headers fmt::fmt)
