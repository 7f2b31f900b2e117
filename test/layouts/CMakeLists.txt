find_package(nlohmann_json REQUIRED)
add_executable(write_layouts write_layouts.cpp)
target_compile_features(write_layouts PRIVATE cxx_std_20)
target_compile_options(write_layouts PRIVATE -Wno-missing-field-initializers)
target_link_libraries(write_layouts PRIVATE benchrun_layouts nlohmann_json::nlohmann_json)

# The tests compile this in many ways; the target only tells linters and editors its flags.
add_library(layout_features OBJECT EXCLUDE_FROM_ALL features.cpp)
target_compile_features(layout_features PRIVATE cxx_std_17)
