benchrun_room(os USES benchrun_model Boost::filesystem Threads::Threads)
