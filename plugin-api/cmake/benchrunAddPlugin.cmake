# benchrun_add_plugin(NAME SOURCES...) builds NAME.so.
function(benchrun_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  target_compile_features(${name} PRIVATE cxx_std_17)
  target_compile_options(${name} PRIVATE -falign-functions=64)
  target_link_libraries(${name} PRIVATE benchrun::api)
endfunction()
