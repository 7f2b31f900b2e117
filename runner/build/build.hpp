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

struct BuildJob {
  std::string source = ".";
  std::string build_dir;  // empty for a folder in the user's cache
  std::vector<std::string> cmake_arguments;
  std::vector<std::string> targets;  // empty for all that use Google Benchmark or benchrun
  std::string command;               // a shell command, run in `source` in the place of CMake
  bool is_for_commands = false;      // builds all, benchmarks or not, and gives `source` as its one path
  std::string working_folder;        // of CMake; empty for this process's
  Variables variables;               // for the tools

  std::function<void(const BuildProgress&)> on_progress = [](const BuildProgress&) {};
  std::function<void(std::string_view)> on_output = [](std::string_view) {};  // what the tools print
};

class BuildFailed : public InputError {
 public:
  using InputError::InputError;
};

class NoBenchmarks : public InputError {
 public:
  using InputError::InputError;
};

// Builds the project where it lies. Returns the absolute paths of the programs and plugins, sorted; never
// none. Throws BuildFailed, NoBenchmarks, InputError and Interrupted.
std::vector<std::string> build_benchmarks(BuildJob job);

}  // namespace benchrun::runner
