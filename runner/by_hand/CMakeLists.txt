benchrun_room(by_hand USES benchrun_os nlohmann_json::nlohmann_json)
