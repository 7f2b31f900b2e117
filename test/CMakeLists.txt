find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_subdirectory(unit)
add_subdirectory(fuzz)
add_subdirectory(plugins)
add_subdirectory(e2e)
add_subdirectory(layouts)
