# The manual page and the completion scripts are written at build time, from the option table.
add_executable(benchrun-manual main.cpp man_page.cpp completion.cpp)
target_link_libraries(benchrun-manual PRIVATE benchrun_options benchrun_formats)
set_target_properties(benchrun-manual PROPERTIES UNITY_BUILD ${BENCHRUN_UNITY_BUILD})
target_compile_features(benchrun-manual PRIVATE cxx_std_20)
target_compile_options(benchrun-manual PRIVATE -O0 -Wno-missing-field-initializers)
target_compile_definitions(benchrun-manual PRIVATE BENCHRUN_MANUAL_VERSION="${PROJECT_VERSION}")

function(benchrun_generate kind folder file)
  add_custom_command(OUTPUT ${file} COMMAND benchrun-manual ${kind} ${file} DEPENDS benchrun-manual VERBATIM)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${folder})
endfunction()

benchrun_generate(man ${CMAKE_INSTALL_MANDIR}/man1 benchrun.1)
benchrun_generate(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions benchrun.bash)
benchrun_generate(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d benchrun.fish)
# Debian's zsh searches the first folder under /usr, and every zsh the second under /usr/local.
benchrun_generate(zsh ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _benchrun)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_benchrun DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

add_custom_target(benchrun_manual ALL DEPENDS benchrun.1 benchrun.bash benchrun.fish _benchrun)
