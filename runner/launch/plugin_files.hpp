#pragma once

#include <string>
#include <vector>

namespace benchrun::runner {

// The real paths of the plugins that were given, or that lie in the folders given, each once.
// Throws InputError for a file that is missing, or is not a whole shared library for this machine.
std::vector<std::string> find_plugins(const std::vector<std::string>& inputs);

// Whether it is a regular file that starts like a library or a program.
bool is_library(const std::string& path);

}  // namespace benchrun::runner
