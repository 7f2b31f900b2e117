#pragma once

#include "options/option_table.hpp"

// The options that were given: on the command line, and in benchrun.ini, where a project keeps its usual
// ones.
namespace benchrun::runner {

struct GivenOption {
  const OptionSpec* spec;
  std::string value;  // empty for a switch
};

struct CommandLine {
  std::vector<GivenOption> options;
  std::vector<std::string> words;  // all that is no option
};

// Takes JMH's spellings and the long ones. Throws InputError for an unknown option or a missing value.
CommandLine split_command_line(const std::vector<std::string>& arguments);

// "-f (--forks)", for messages.
std::string both_spellings(const OptionSpec& spec);

// The project that holds the current folder: the nearest folder of the checkout with a benchrun.ini, or with
// a CMakeLists.txt that calls project(). The current one if there is none, or it has another build system.
fs::path current_project(bool uses_cmake);

// Those options of the project's file that apply to the command, and that `given` does not replace.
// Throws InputError.
std::vector<GivenOption> options_of_project(const fs::path& project, Command command,
                                            const std::vector<GivenOption>& given);

}  // namespace benchrun::runner
