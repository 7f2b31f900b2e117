#pragma once

#include <string>
#include <vector>

namespace benchrun::runner {

// The real paths of the plugins and programs that were given, or that lie in the folders given, each once.
// Throws InputError for a file that is missing, or is no whole library or program for this machine.
std::vector<std::string> find_plugins(const std::vector<std::string>& inputs);

// The real paths of all plugins and programs under a folder, sorted. Passes over hidden folders, links to
// folders, CMakeFiles, and libraries that another of them links.
std::vector<std::string> targets_under(const std::string& folder);

// Whether it is a regular file that starts like a library or a program.
bool is_library(const std::string& path);

}  // namespace benchrun::runner
