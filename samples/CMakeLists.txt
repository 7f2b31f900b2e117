# Spelt out even where it is the default, so that clang-tidy finds it among the compile commands.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Threads REQUIRED)
add_custom_target(benchrun_samples)

file(GLOB sources CONFIGURE_DEPENDS [0-9]*.c [0-9]*.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  benchrun_add_plugin(${name} ${source})
  target_link_libraries(${name} PRIVATE Threads::Threads)
  add_dependencies(benchrun_samples ${name})
endforeach()
target_compile_options(47_explain PRIVATE -g1)
