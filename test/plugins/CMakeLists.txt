# Each source file here is one plugin. Plugins that need other flags are compiled by their tests.
file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  benchrun_add_plugin(test_${name} ${source})
  set_target_properties(test_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
set_target_properties(test_fake_clock PROPERTIES PREFIX lib)
