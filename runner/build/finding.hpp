#pragma once

#include "build/build.hpp"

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

// Asks Make for a Makefile's rules, as `make -p` prints them.
using MakeRules = std::function<std::string(const fs::path& folder)>;

// What to add to the job for its benchmarks to be built, the likeliest first. The user's choices stay.
std::vector<Recipe> recipes_for(const BuildJob& job, const MakeRules& rules_of);

// As the options of a command, each after a space, and as lines of benchrun.ini.
std::string options_text(const Recipe& recipe);
std::vector<std::string> ini_lines(const Recipe& recipe);

// Finds the programs that a project builds as benchmarks, where they use no framework that benchrun replaces.

// Whether it is an executable with machine code, and no library.
bool is_built_program(const fs::path& path);

// Nothing unless its name, its place or its sources show that it is a benchmark. `name` is a relative path.
std::optional<TimerProgram> as_timer_program(const fs::path& name, const std::string& file,
                                             const std::vector<fs::path>& sources);

// Those that Meson lists as benchmarks, or else those that the job's command has made since `start`.
std::vector<TimerProgram> timer_programs_of_command(const BuildJob& job, fs::file_time_type start);

// What to try when a build gives no benchmarks. Each result is whole lines, or empty. A command in it works
// as it stands.

// For a job none of whose recipes gave any.
std::string advice_on_no_benchmarks(const BuildJob& job);

// For a step that failed with this output.
std::string advice_on_failure(const BuildJob& job, std::string_view output);

// For a step that failed in a copy of a checkout, which lacks these files and folders.
std::string advice_on_ignored(const std::vector<std::string>& ignored, std::string_view output);

}  // namespace benchrun::runner
