cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# benchrun_add_plugin(NAME SOURCES... [SMOKE_TEST]) builds NAME.so.
# SMOKE_TEST adds the CTest test NAME.smoke, which runs each benchmark once.
function(benchrun_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "SMOKE_TEST" "" "")
  add_library(${name} MODULE ${plugin_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES PREFIX "" DEBUG_POSTFIX "" C_VISIBILITY_PRESET hidden
                                           CXX_VISIBILITY_PRESET hidden)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-falign-functions=64>)
  _benchrun_report_undefined_symbols(${name})
  _benchrun_prepare(${name} ${plugin_SMOKE_TEST})
endfunction()

# benchrun_add_executable(NAME SOURCES... [SMOKE_TEST]) builds the program NAME, with the project's own flags.
# It gets a main() unless its sources or libraries have one.
function(benchrun_add_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 program "SMOKE_TEST" "" "")
  add_executable(${name} ${program_UNPARSED_ARGUMENTS})
  _benchrun_prepare(${name} ${program_SMOKE_TEST})
  _benchrun_find_runner(runner)
  if(runner)
    target_compile_definitions(${name} PRIVATE "BENCHRUN_RUNNER_PATH=\"${runner}\"")
  endif()
  # At the end of this folder's CMakeLists.txt, so that it comes after the libraries that the caller links.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _benchrun_add_default_main [[${name}]])")
endfunction()

function(_benchrun_prepare name with_smoke_test)
  # As a property, so that the caller may use either signature of target_link_libraries.
  set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES benchrun::api ${CMAKE_DL_LIBS})
  if(CMAKE_CXX_COMPILER_LOADED)
    # Google Benchmark sources keep the standard that their project chose.
    set(uses_gbench "$<IN_LIST:benchrun::gbench,$<TARGET_PROPERTY:LINK_LIBRARIES>>")
    target_compile_features(${name} PRIVATE "$<IF:${uses_gbench},cxx_std_11,cxx_std_17>")
  endif()
  _benchrun_optimize_without_build_type(${name})
  benchrun_keep_relocations(${name})
  if(with_smoke_test)
    _benchrun_add_smoke_test(${name})
  endif()
endfunction()

# A static library, which the linker opens only if main() is still missing.
function(_benchrun_add_default_main name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/benchrun_main.c)
  if(CMAKE_CXX_COMPILER_LOADED)
    string(APPEND source pp)
  endif()
  file(CONFIGURE OUTPUT ${source} CONTENT [[
#ifdef BENCHRUN_USES_GBENCH
#include <benchmark/benchmark.h>
BENCHMARK_MAIN();
#else
#include <benchrun/program.h>
BENCHRUN_MAIN();
#endif
]])
  set(main ${name}_benchrun_main)
  add_library(${main} STATIC EXCLUDE_FROM_ALL ${source})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES)
    set_property(TARGET ${main} PROPERTY ${property} $<TARGET_PROPERTY:${name},${property}>)
  endforeach()
  set(compat_folders "$<FILTER:$<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>,INCLUDE,benchrun/compat>")
  target_compile_definitions(${main} PRIVATE "$<$<BOOL:${compat_folders}>:BENCHRUN_USES_GBENCH>")
  set_target_properties(${main} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)
  set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES ${main})
endfunction()

function(_benchrun_optimize_without_build_type name)
  foreach(language C CXX)
    if(NOT CMAKE_${language}_FLAGS MATCHES "(^| )-O")
      target_compile_options(${name} BEFORE PRIVATE $<$<AND:$<CONFIG:>,$<COMPILE_LANGUAGE:${language}>>:-O2>)
    endif()
  endforeach()
endfunction()

# Clang leaves a sanitizer's own symbols for the loader to find, so sanitized plugins go without this check.
function(_benchrun_report_undefined_symbols name)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  if("${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS} ${CMAKE_C_FLAGS_${type}} ${CMAKE_CXX_FLAGS_${type}}" MATCHES "-fsanitize=")
    return()
  endif()
  set(sanitizers "$<FILTER:$<TARGET_PROPERTY:COMPILE_OPTIONS>,INCLUDE,-fsanitize=>")
  target_link_options(${name} PRIVATE "$<$<NOT:$<BOOL:${sanitizers}>>:LINKER:--no-undefined>")
endfunction()

function(_benchrun_find_runner result)
  if(TARGET benchrun::benchrun)
    set(${result} $<TARGET_FILE:benchrun::benchrun> PARENT_SCOPE)
  else()
    find_program(BENCHRUN_EXECUTABLE benchrun DOC "The runner for smoke tests, and for programs started by hand")
    set(${result} ${BENCHRUN_EXECUTABLE} PARENT_SCOPE)
  endif()
endfunction()

function(_benchrun_add_smoke_test name)
  _benchrun_find_runner(runner)
  if(NOT runner)
    message(WARNING "The test ${name}.smoke fails until there is a runner: install benchrun, set "
                    "BENCHRUN_EXECUTABLE to its path, or build it here with -DBENCHRUN_BUILD_RUNNER=ON.")
    set(runner benchrun)
  endif()
  add_test(NAME ${name}.smoke COMMAND ${runner} $<TARGET_FILE:${name}> --smoke)
endfunction()

cmake_policy(POP)
