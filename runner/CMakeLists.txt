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

# A room is a library made of SOURCES, or else of those under its folder, programs apart. USES lists what it may
# depend on. It is compiled as one file, since its sources share most of their headers. -O2 takes far longer than
# -O1, so only rooms that are HOT get it: they run between timed calls.
function(benchrun_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "HOT" "" "USES;SOURCES")
  if(NOT room_SOURCES)
    file(GLOB_RECURSE room_SOURCES CONFIGURE_DEPENDS *.cpp)
    list(FILTER room_SOURCES EXCLUDE REGEX "/main\\.cpp$|/manual/[^/]*$")
  endif()
  add_library(benchrun_${name} STATIC ${room_SOURCES})
  set_target_properties(benchrun_${name} PROPERTIES UNITY_BUILD ${BENCHRUN_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(benchrun_${name} PRIVATE $<IF:$<BOOL:${room_HOT}>,$<$<NOT:$<CONFIG:Debug>>:-O2>,$<$<CONFIG:Release>:-O1>>)
  target_include_directories(benchrun_${name} PUBLIC ${PROJECT_SOURCE_DIR}/runner)
  target_link_libraries(benchrun_${name} PUBLIC ${room_USES})
endfunction()

# A program or MODULE of the helper folder, made of one SOURCE. A PLAIN one goes without sanitizers.
function(benchrun_helper name)
  cmake_parse_arguments(PARSE_ARGV 1 helper "MODULE;PLAIN" "SOURCE" "USES;COMPILE;LINK")
  if(helper_MODULE)
    add_library(${name} MODULE ${helper_SOURCE})
  else()
    add_executable(${name} ${helper_SOURCE})
  endif()
  set(plain $<$<BOOL:${helper_PLAIN}>:-fno-sanitize=all>)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/runner)
  target_include_directories(${name} SYSTEM PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${name} PRIVATE ${helper_COMPILE} ${plain})
  target_link_options(${name} PRIVATE -Wl,--as-needed ${helper_LINK} ${plain})
  target_link_libraries(${name} PRIVATE ${helper_USES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BENCHRUN_HELPER_OUTPUT}
                                           LIBRARY_OUTPUT_DIRECTORY ${BENCHRUN_HELPER_OUTPUT} DEBUG_POSTFIX "")
  install(TARGETS ${name} DESTINATION ${BENCHRUN_HELPER_DIR})
endfunction()

foreach(room base model os stats verdict binary layouts reach protocol profilers worker options plan launch analysis formats
             console exec measure explain git build search by_hand commands)
  add_subdirectory(${room})
endforeach()
