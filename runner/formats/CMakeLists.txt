benchrun_room(formats USES benchrun_analysis benchrun_model fmt::fmt nlohmann_json::nlohmann_json)
