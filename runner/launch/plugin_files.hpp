#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

// What a file is, learnt by reading it. Nothing here runs or loads a file.

enum class TargetKind { none, plugin, program };

struct TargetFile {
  TargetKind kind = TargetKind::none;
  std::string fault;  // why it cannot be started; a whole shared library has none, whatever it exports
  bool is_position_independent = false;
  bool is_damaged = false;  // empty or truncated, so it may have been ours
  std::string soname;
  std::vector<std::string> needed;  // the libraries that it links
};

TargetFile inspect_target(const std::string& path);

inline TargetKind kind_of_file(const std::string& path) { return inspect_target(path).kind; }

// Throws InputError, with advice that fits the file, unless it is worth starting a fork for.
void require_startable(const std::string& path);

// The real paths of the plugins and programs that were given, or that lie in the folders given, each once.
// Throws InputError for a file that is missing, or is no whole library or program for this machine.
std::vector<std::string> find_plugins(const std::vector<std::string>& inputs);

// The real paths of all plugins and programs under a folder, sorted. Passes over hidden folders, links to
// folders, CMakeFiles, and libraries that another of them links.
std::vector<std::string> targets_under(const std::string& folder);

// Whether a word of the command line that could be a pattern is plainly a path: of a program that was not
// given already, of an executable in some folder, or of a folder from `./`, `../` or `/`.
bool is_further_input(const std::string& word, const std::vector<std::string>& earlier);

}  // namespace benchrun::runner
