#pragma once

#include <string>
#include <vector>

// What a file is, learnt by reading it. Nothing here runs or loads a file.
namespace benchrun::runner {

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

}  // namespace benchrun::runner
