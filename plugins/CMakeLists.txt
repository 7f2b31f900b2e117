# Spelt out even where it is the default, so that clang-tidy finds it among the compile commands.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

add_custom_target(benchrun_plugins)

foreach(name machine stdlib)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  # The target has a prefix, since an enclosing project may use these names.
  benchrun_add_plugin(benchrun_${name} ${sources})
  set_target_properties(benchrun_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(benchrun_plugins benchrun_${name})
  install(TARGETS benchrun_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/benchrun)
endforeach()
