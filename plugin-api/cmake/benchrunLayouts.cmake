# benchrun_keep_relocations(TARGET...) lets `benchrun compare` measure these executables and shared libraries
# in many layouts. Their code does not change.
function(benchrun_keep_relocations)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/keep-relocations.sh")
  foreach(target ${ARGN})
    foreach(language C CXX)
      get_property(launcher TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER)
      if(NOT "${launcher}" MATCHES "keep-relocations")
        set_property(TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER sh "${script}" ${launcher})
      endif()
    endforeach()
  endforeach()
endfunction()
