benchrun_room(worker HOT USES benchrun_protocol benchrun_stats benchrun_probes benchrun::api
              Boost::headers Threads::Threads ${CMAKE_DL_LIBS})

# It needs only libc at run time, so that the plugin's own C++ library is the one that loads.
benchrun_helper(benchrun-worker SOURCE main.cpp USES benchrun_worker LINK -Wl,-z,now)
# A sanitizer looks for the C++ library as the process starts, and cannot throw without it.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_link_options(benchrun-worker PRIVATE -static-libstdc++ -static-libgcc)
endif()

# The same worker, for programs to load. It exports one name, so that its C++ library and theirs never meet.
foreach(room base model stats protocol probes worker)
  set_target_properties(benchrun_${room} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(benchrun_${room} PRIVATE -fno-semantic-interposition)
endforeach()
# A signal handler reads a thread-local variable, where the general model might allocate.
target_compile_options(benchrun_probes PRIVATE -ftls-model=initial-exec)
target_compile_options(benchrun_worker PRIVATE -ftls-model=initial-exec)
benchrun_helper(benchrun-worker-library MODULE SOURCE program/main.cpp USES benchrun_worker
                LINK $<TARGET_PROPERTY:benchrun-worker,LINK_OPTIONS>
                     -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/program/exports.map)
set_target_properties(benchrun-worker-library PROPERTIES OUTPUT_NAME benchrun-worker)
add_dependencies(benchrun-worker benchrun-worker-library)
