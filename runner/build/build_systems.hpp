#pragma once

#include "build/build.hpp"
#include "build/build_cache.hpp"
#include "os/spawn.hpp"

// Here a job's folders are real paths, and its build folder holds no build. Each build system is a function
// that returns the programs and plugins, and throws BuildFailed, NoBenchmarks, InputError and Interrupted.
namespace benchrun::runner {

// The fraction in a line of Ninja's ("[3/12] ...") or of CMake's Makefiles ("[ 25%] ...").
std::optional<double> progress_in(std::string_view line);

// The lines of a failed step's output that say why it failed.
std::string last_lines(std::string_view output);

// Runs the tools of one build, keeps their output in a file, and reports their progress.
class BuildSteps {
 public:
  explicit BuildSteps(const BuildJob& job);

  HelperOutcome run(std::string_view activity, HelperRequest step);

  // With advice. `cache` is the text of CMakeCache.txt, or empty without CMake.
  [[noreturn]] void fail(std::string_view what, const HelperOutcome& outcome, std::string_view cache) const;

 private:
  const BuildJob& job_;
  std::string log_path_;
  std::ofstream log_;
};

// Throws NoBenchmarks, with advice, if none of them fits the job.
void check_build_system(const BuildJob& job);

// With the one that fits. The paths are sorted.
std::vector<std::string> build_from_nothing(BuildJob job, const ObjectCache& objects,
                                            const fs::path& elsewhere = {});

// The stand-in for Google Benchmark that belongs to this runner.
fs::path drop_in_folder();

// As many as the CPUs and their quota allow.
std::string parallel_jobs();

// Variables under which a build's own tools get their compilers through drop-in/compile.sh.
Variables wrap_compilers(const BuildJob& job);

// The value that the job's tools get.
std::string variable_of(const BuildJob& job, const char* name);

// In the build folder. There compile.sh leaves "linked" if it linked anything, and so told it where its
// libraries are, and lists in "checkout" the arguments in which it saw the user's checkout.
inline constexpr const char* notes_folder = ".benchrun-notes";

}  // namespace benchrun::runner
