#pragma once

#include "build/build_systems.hpp"

namespace benchrun::runner {

struct CmakeTarget {
  std::string name;
  std::string file;                       // empty unless it is an executable or a loadable library
  bool is_library = false;                // one that other targets link
  bool uses_harness = false;              // Google Benchmark or benchrun, itself or through a library
  fs::path place;                         // its name in its folder of the project
  std::vector<fs::path> sources;          // of an executable, relative to the project unless absolute
  std::vector<std::size_t> dependencies;  // indexes of other targets
};

struct CmakeTargets {
  std::string configuration;
  std::vector<CmakeTarget> all;
};

// Reads a configured project through CMake's file API. Throws InputError.
CmakeTargets read_targets(const fs::path& build_dir);

// With `needs_framework`, it builds nothing where there are only programs with a timer of their own.
Products build_with_cmake(const BuildJob& job, BuildSteps& steps, bool needs_framework);

}  // namespace benchrun::runner
