#pragma once

#include "options/option_table.hpp"

// What help, the manual page and completion say about each command.
namespace benchrun::runner {

// What the words that are no options stand for, as far as a shell can complete them.
enum class Operands { files, folders, revisions, none };

struct CommandUsage {
  Command command;
  std::string_view name;  // "run" for the default command
  std::string_view arguments;
  Operands operands;
  std::string_view summary;  // for the list of commands
  std::string_view purpose;
  std::vector<Described> examples;
  std::vector<Described> main_options;  // by long name, each with a text of one line
  std::vector<Described> statuses;
};

// In the order in which a newcomer should meet them.
const std::vector<CommandUsage>& command_usages();
const CommandUsage& usage_of(Command command);
const CommandUsage* usage_named(std::string_view name);  // null if there is none
bool builds(Command command);

std::string_view product_purpose();
std::vector<Described> exit_statuses();

struct ListedOption {
  const OptionSpec* spec;
  std::string_view help;  // in the words that fit the command
};

std::string_view help_of(const OptionSpec& spec, Command command);
std::vector<ListedOption> options_of(Command command);
std::vector<ListedOption> main_options_of(const CommandUsage& usage);

// All help is at most 80 columns wide, and opens with one screen of at most 24 lines.

// What benchrun is for, and its commands. `in_full` adds the options of all commands.
std::string overview_text(bool in_full);

// How to do the command's task. `in_full` adds every option that it takes, and its exit statuses.
std::string help_text(Command command, bool in_full);

}  // namespace benchrun::runner
