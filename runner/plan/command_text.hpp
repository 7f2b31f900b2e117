#pragma once

#include "model/identity.hpp"

// From a command as it was typed, with {name} for each parameter, to what is started.
namespace benchrun::runner {

bool mentions_param(std::string_view text, const std::string& name);

// With each {name} replaced. Other braces stay, and values are not searched again.
std::string with_values(std::string_view text, const NamedValues& values);

// Splits as a shell would, and then puts the values in; an empty one makes a word only within quotes. Throws
// InputError for all that a shell would not take as plain text.
std::vector<std::string> words_of_command(std::string_view text, const NamedValues& values);

// The text for a shell. A value that the shell could take for more than a word is passed in a variable, which
// is added to `variables`.
std::string script_of_command(std::string_view text, const NamedValues& values, NamedValues& variables);

}  // namespace benchrun::runner
