find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

benchrun_room(launch USES benchrun_os benchrun_protocol benchrun_worker PkgConfig::libelf)
