#pragma once

#include "base/standard.hpp"

// What a project's files say about its benchmarks, learnt by reading them. Nothing here runs a tool.
namespace benchrun::runner {

// As "benchmarks/", "BUILD_PERF_TESTS" or "speed_test" do.
bool sounds_like_benchmark(std::string_view name);

// Whether a path leads through a folder of other people's code.
bool is_vendored(const fs::path& relative);

// Surest last.
enum class Evidence {
  none,
  name,       // only that
  own_timer,  // nanobench, or Catch2's benchmarks
  framework   // Google Benchmark or benchrun
};

Evidence evidence_in_source(const fs::path& file);

// Relative to `top`, the nearest first. Leaves out what is hidden or vendored, and build folders.
std::vector<fs::path> own_files(const fs::path& top);

// Options, each on or off.
using Switches = std::map<std::string, bool>;

// A place where the build makes a benchmark.
struct Site {
  Evidence evidence = Evidence::none;
  Switches needed;  // those that differ from the defaults
};

struct BuildFiles {
  std::vector<Site> sites;
  std::set<fs::path> folders;      // that the build may enter
  std::set<std::string> features;  // Meson's options that are no booleans
};

// Follows the conditions, from a CMakeLists.txt or a meson.build down. `given` are the user's, and stay.
BuildFiles read_build_files(const fs::path& top_file, const Switches& given);

// As CMake reads a value.
bool means_on(std::string_view value);

}  // namespace benchrun::runner
