#pragma once

#include "build/build.hpp"
#include "build/build_cache.hpp"
#include "os/processes.hpp"

// Here a job's folders are real paths, and its build folder holds no build. Each build system is a function
// that returns its products, and throws BuildFailed, NoBenchmarks, InputError and Interrupted.
namespace benchrun::runner {

// The fraction in a line of Ninja's ("[3/12] ...") or of CMake's Makefiles ("[ 25%] ...").
std::optional<double> progress_in(std::string_view line);

// The lines of a failed step's output that say why it failed.
std::string last_lines(std::string_view output);

// Runs the tools of one build, keeps their output in a file, and reports their progress.
class BuildSteps {
 public:
  explicit BuildSteps(const BuildJob& job);

  // Removes what the steps so far have put into the build folder.
  void start_again();

  HelperOutcome run(std::string_view activity, HelperRequest step);

  // With advice for `tried`, the job that failed.
  std::string failure(std::string_view what, const HelperOutcome& outcome, const BuildJob& tried) const;
  // For a build that kept going. Throws BuildFailed unless it has made some benchmarks all the same.
  void note_failure(const HelperOutcome& outcome, const BuildJob& tried, Products& products) const;

 private:
  const BuildJob& job_;
  std::string log_path_;
  std::ofstream log_;
  std::set<fs::path> found_there_;
};

// Throws InputError for choices that exclude each other.
void check_build_system(const BuildJob& job);

// Tries each recipe until one gives benchmarks. A command's files may also lie in `elsewhere`.
Products build_from_nothing(BuildJob job, const ObjectCache& objects, const fs::path& elsewhere = {});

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
