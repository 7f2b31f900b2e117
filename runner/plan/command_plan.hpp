#pragma once

#include "options/requests.hpp"

// From the command line to the commands that are measured. All of these throw InputError.
namespace benchrun::runner {

// With each {name} replaced. Other braces stay, and values are not searched again.
std::string with_values(std::string_view text, const NamedValues& values);

// Splits as a shell would, and then puts the values in; an empty one makes a word only within quotes. Throws
// InputError for all that a shell would not take as plain text.
std::vector<std::string> words_of_command(std::string_view text, const NamedValues& values);

// The text for a shell. A value that the shell could take for more than a word is passed in a variable, which
// is added to `variables`.
std::string script_of_command(std::string_view text, const NamedValues& values, NamedValues& variables);

// An untimed command, for /bin/sh.
struct Script {
  std::string text;  // empty for none
  NamedValues variables;
  std::string folder;

  bool operator==(const Script&) const = default;
};

// What a revision's build has made.
struct CommandTree {
  std::string build_dir;  // empty outside gate, bisect and history
  std::string fault;      // why there is nothing to run
};

// One command with one set of parameter values.
struct PlannedCommand {
  RunId id;
  std::size_t position = 0;  // among those of all shards
  std::size_t source = 0;    // which of the commands that were typed
  std::string text;          // with its values, for people
  std::vector<std::string> words;
  NamedValues variables;
  std::string folder;
  CommandTree tree;
  std::string input, output_file;
  Script setup, prepare, conclude, cleanup;
};

using CommandPair = std::array<PlannedCommand, 2>;

std::vector<PlannedCommand> plan_commands(const ExecRequest& request);

// Of --base-command and --new-command, or of each --command in two trees.
std::vector<CommandPair> plan_command_pairs(const CompareRequest& request,
                                            const std::array<CommandTree, 2>& trees);

// The file to start, as a shell would find it, or in the build folder. Empty if there is none.
std::string program_of(const PlannedCommand& command);

}  // namespace benchrun::runner
