#pragma once

#include "build/build_systems.hpp"

namespace benchrun::runner {

struct CmakeTarget {
  std::string name;
  std::string file;                       // empty unless it is an executable or a loadable library
  bool is_library = false;                // one that other targets link
  bool uses_harness = false;              // Google Benchmark or benchrun, itself or through a library
  std::vector<std::size_t> dependencies;  // indexes of other targets
};

struct CmakeTargets {
  std::string configuration;
  std::vector<CmakeTarget> all;
};

// Reads a configured project through CMake's file API. Throws InputError.
CmakeTargets read_targets(const fs::path& build_dir);

std::vector<std::string> build_with_cmake(const BuildJob& job, BuildSteps& steps);

}  // namespace benchrun::runner
