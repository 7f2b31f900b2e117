include(GoogleTest)

# One program per folder; a folder is named after the room that it tests.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(room ${entries})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${room})
    file(GLOB sources CONFIGURE_DEPENDS ${room}/*.cpp)
    add_executable(${room}_test ${sources})
    target_compile_features(${room}_test PRIVATE cxx_std_20)
    target_compile_options(${room}_test PRIVATE -O0 -Wno-missing-field-initializers)
    target_link_libraries(${room}_test PRIVATE benchrun_${room} GTest::gtest_main)
    gtest_discover_tests(${room}_test TEST_PREFIX ${room}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  endif()
endforeach()
