benchrun_room(options USES benchrun_model Boost::program_options fmt::fmt)
