find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options filesystem)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Designated initialisers leave out members that have defaults.
add_compile_options(-Wno-missing-field-initializers -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)

# The build tree has the layout of an installation, so the host finds its helpers in one way.
set(BENCHRUN_HELPER_DIR libexec/benchrun)
set(BENCHRUN_HELPER_OUTPUT $<1:${PROJECT_BINARY_DIR}/${BENCHRUN_HELPER_DIR}>)

# A room is a library made of the sources under its folder, programs apart. USES lists what it may depend on.
function(benchrun_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/manual/[^/]*$")
  add_library(benchrun_${name} STATIC ${sources})
  target_include_directories(benchrun_${name} PUBLIC ${PROJECT_SOURCE_DIR}/runner)
  target_link_libraries(benchrun_${name} PUBLIC ${room_USES})
endfunction()

foreach(room base model os stats project/layouts protocol profilers worker options plan launch analysis formats console measure explain project by_hand exec commands)
  add_subdirectory(${room})
endforeach()
