benchrun_room(formats USES benchrun_analysis benchrun_os fmt::fmt nlohmann_json::nlohmann_json)

# The report's style and scripts are real files, compiled in as text.
set(page_style ${CMAKE_CURRENT_SOURCE_DIR}/html/page.css)
set(page_scripts elements.js labels.js scales.js charts.js run_charts.js comparison_charts.js rows.js page.js)
list(TRANSFORM page_scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/html/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_style} ${page_scripts})
file(READ ${page_style} PAGE_STYLE)
set(PAGE_SCRIPT "")
foreach(script ${page_scripts})
  file(READ ${script} text)
  string(APPEND PAGE_SCRIPT "${text}")
endforeach()
file(CONFIGURE OUTPUT generated/page_assets.hpp @ONLY CONTENT [[#pragma once
inline constexpr char page_style[] = R"asset(@PAGE_STYLE@)asset";
inline constexpr char page_script[] = R"asset(@PAGE_SCRIPT@)asset";
]])
target_include_directories(benchrun_formats SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
