benchrun_room(project USES benchrun_launch benchrun_analysis nlohmann_json::nlohmann_json)
# layouts/ is a library of its own.
get_target_property(sources benchrun_project SOURCES)
list(FILTER sources EXCLUDE REGEX "/project/layouts/[^/]*$")
set_target_properties(benchrun_project PROPERTIES SOURCES "${sources}")

include(drop_in.cmake)
