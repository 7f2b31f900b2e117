cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# benchrun_add_plugin(NAME SOURCES... [SMOKE_TEST]) builds NAME.so.
# SMOKE_TEST adds the CTest test NAME.smoke, which runs each benchmark once.
function(benchrun_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "SMOKE_TEST" "" "")
  add_library(${name} MODULE ${plugin_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES PREFIX "" DEBUG_POSTFIX "" C_VISIBILITY_PRESET hidden
                                           CXX_VISIBILITY_PRESET hidden)
  # As a property, so that the caller may use either signature of target_link_libraries.
  set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES benchrun::api)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-falign-functions=64>)

  if(CMAKE_CXX_COMPILER_LOADED)
    # Google Benchmark sources keep the standard that their project chose.
    set(uses_gbench "$<IN_LIST:benchrun::gbench,$<TARGET_PROPERTY:LINK_LIBRARIES>>")
    target_compile_features(${name} PRIVATE "$<IF:${uses_gbench},cxx_std_11,cxx_std_17>")
  endif()

  _benchrun_optimize_without_build_type(${name})
  _benchrun_report_undefined_symbols(${name})
  if(plugin_SMOKE_TEST)
    _benchrun_add_smoke_test(${name})
  endif()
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

function(_benchrun_add_smoke_test name)
  if(TARGET benchrun::benchrun)
    set(runner $<TARGET_FILE:benchrun::benchrun>)
  else()
    find_program(BENCHRUN_EXECUTABLE benchrun DOC "The runner for smoke tests")
    set(runner ${BENCHRUN_EXECUTABLE})
  endif()
  if(NOT runner)
    message(WARNING "The test ${name}.smoke fails until there is a runner: install benchrun, set "
                    "BENCHRUN_EXECUTABLE to its path, or build it here with -DBENCHRUN_BUILD_RUNNER=ON.")
    set(runner benchrun)
  endif()
  add_test(NAME ${name}.smoke COMMAND ${runner} $<TARGET_FILE:${name}> --smoke)
endfunction()

cmake_policy(POP)
