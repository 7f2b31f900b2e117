find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)

benchrun_room(binary USES benchrun_os)
target_link_libraries(benchrun_binary PRIVATE PkgConfig::libdw ${ZYDIS_LIBRARY} PUBLIC ${CMAKE_DL_LIBS})
