benchrun_room(protocol HOT USES benchrun_model Boost::headers)
