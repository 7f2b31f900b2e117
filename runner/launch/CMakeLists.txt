benchrun_room(launch USES benchrun_protocol benchrun_worker Boost::filesystem fmt::fmt)
