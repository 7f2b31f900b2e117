benchrun_room(worker USES benchrun_os benchrun_protocol benchrun_stats benchrun_probes benchrun::api
              Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(benchrun_worker PRIVATE BOOST_DLL_USE_STD_FS)

# It needs only libc at run time, so that the plugin's own C++ library is the one that loads.
add_executable(benchrun-worker main.cpp)
target_link_libraries(benchrun-worker PRIVATE benchrun_worker)
target_link_options(benchrun-worker PRIVATE -Wl,--as-needed -Wl,-z,now)
# A sanitizer looks for the C++ library as the process starts, and cannot throw without it.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_link_options(benchrun-worker PRIVATE -static-libstdc++ -static-libgcc)
endif()
set_target_properties(benchrun-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BENCHRUN_HELPER_OUTPUT})
install(TARGETS benchrun-worker DESTINATION ${BENCHRUN_HELPER_DIR})
