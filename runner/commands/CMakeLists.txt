benchrun_room(commands USES nlohmann_json::nlohmann_json benchrun_console benchrun_measure benchrun_explain benchrun_build benchrun_search)

add_executable(benchrun main.cpp)
target_link_libraries(benchrun PRIVATE benchrun_commands benchrun_by_hand)
add_dependencies(benchrun benchrun-worker)
set_target_properties(benchrun PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
install(TARGETS benchrun DESTINATION bin)
