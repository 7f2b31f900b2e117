#pragma once

#include <string>
#include <vector>

#include "options/option_table.hpp"

namespace benchrun::runner {

// Rewrites every option in its long form, and refuses unknown ones and missing values. Left to itself,
// Boost.Program_options would read the typo -wj as -w, and take the option after -rff for a file name.
std::vector<std::string> respell(const std::vector<std::string>& arguments);

// "-f (--forks)", for messages.
std::string both_spellings(const OptionSpec& spec);

}  // namespace benchrun::runner
