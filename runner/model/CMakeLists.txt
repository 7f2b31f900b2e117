find_package(PkgConfig REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8>=10.30)

benchrun_room(model USES benchrun_base)
target_link_libraries(benchrun_model PRIVATE PkgConfig::pcre2)
