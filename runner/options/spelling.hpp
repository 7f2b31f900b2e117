#pragma once

#include <string>
#include <vector>

#include "options/option_table.hpp"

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

}  // namespace benchrun::runner
