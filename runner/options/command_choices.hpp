#pragma once

#include <optional>
#include <string>
#include <vector>

namespace benchrun::runner {

enum class CommandOutput { null, pipe, show, file };

// Whole commands to measure, as they were typed.
struct CommandChoices {
  std::vector<std::string> texts;
  std::optional<std::string> base, candidate;  // of a comparison of two commands
  std::vector<std::string> names;
  std::vector<std::string> shell;  // its words; empty to start commands directly
  std::string setup, cleanup;
  std::vector<std::string> prepare, conclude;  // one for all commands, or one for each
  std::string input;
  CommandOutput output = CommandOutput::null;
  std::string output_file;
  bool ignores_failure = false;

  bool has_commands() const { return !texts.empty() || base || candidate; }
};

}  // namespace benchrun::runner
