add_library(benchrun_api INTERFACE)
add_library(benchrun::api ALIAS benchrun_api)
target_include_directories(benchrun_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

include(${CMAKE_CURRENT_SOURCE_DIR}/cmake/benchrunAddPlugin.cmake)

install(DIRECTORY include/benchrun DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
