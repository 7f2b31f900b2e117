#pragma once

#include "base/error.hpp"

#include "base/standard.hpp"

// Builds the benchmarks of a project, with benchrun in the place of Google Benchmark. No build system can be
// trusted to bring a folder up to date, so every build starts from nothing.
namespace benchrun::runner {

using Variables = std::vector<std::pair<std::string, std::string>>;

struct BuildProgress {
  double fraction = 0;  // of the compiling; 0 until that starts
  double seconds_left = 0;
  std::string activity;
};

// What benchrun adds to the user's choices, so that the benchmarks are built.
struct Recipe {
  std::vector<std::string> cmake_arguments;
  std::string command;
  bool needs_framework = false;  // programs with a timer of their own will not do

  bool operator==(const Recipe&) const = default;
};

// A benchmark that is measured as a whole command, by the figures that it prints.
struct TimerProgram {
  std::string name;
  std::string file;
  std::vector<std::string> arguments;
  std::vector<std::string> variables;  // as NAME=VALUE
};

// The part of a build that failed, where the rest went on.
struct Unbuilt {
  std::set<std::string> names;
  std::set<std::string> errors;  // without their places, which any edit may move
  std::string first_error;
  std::string message;
};

struct Products {
  std::vector<std::string> suites;     // programs and plugins, sorted
  std::vector<TimerProgram> programs;  // only where there is no suite
  Recipe recipe;
  Unbuilt unbuilt;

  bool empty() const { return suites.empty() && programs.empty(); }
};

// The folder of a CMake project, if an argument -SFOLDER names one. It is relative to the job's `source`.
std::optional<fs::path> cmake_folder_in(const std::vector<std::string>& cmake_arguments);

struct BuildJob {
  std::string source = ".";
  std::string build_dir;  // empty for a folder in the user's cache
  std::vector<std::string> cmake_arguments;
  std::vector<std::string> targets;  // empty for all that use Google Benchmark or benchrun
  std::string command;               // a shell command, run in `source` in the place of CMake
  bool is_for_commands = false;      // builds all, benchmarks or not, and gives `source` as its one suite
  std::string working_folder;        // of CMake; empty for this process's
  Variables variables;               // for the tools
  std::string call;                  // the start of a command that a hint completes: "benchrun gate"

  std::function<void(const BuildProgress&)> on_progress = [](const BuildProgress&) {};
  std::function<void(std::string_view)> on_output = [](std::string_view) {};  // what the tools print
};

class BuildFailed : public InputError {
 public:
  using InputError::InputError;
};

class ConfiguringFailed : public BuildFailed {
 public:
  using BuildFailed::BuildFailed;
};

class NoBenchmarks : public InputError {
 public:
  using InputError::InputError;
};

// Builds the project where it lies. It then has suites. Throws BuildFailed, NoBenchmarks, InputError and
// Interrupted.
Products build_benchmarks(BuildJob job);

}  // namespace benchrun::runner
