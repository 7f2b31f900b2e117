# `cpack` in the build folder writes a relocatable archive and a Debian package.
set(CPACK_GENERATOR TGZ)
find_program(BENCHRUN_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(BENCHRUN_DPKG_SHLIBDEPS)
if(BENCHRUN_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VENDOR "The benchrun project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_FILE_NAME benchrun-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
    "Measures benchmarks that are built as shared libraries, each in fresh processes,
and tells whether a change made them slower. Includes the headers and the CMake
package for writing benchmarks.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "binutils, cmake, g++")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/\\.mypy_cache/" "^${PROJECT_SOURCE_DIR}/build")

include(CPack)
