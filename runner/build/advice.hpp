#pragma once

#include "base/standard.hpp"

// What to try when a build gives no benchmarks. Each result is whole lines, or empty.
namespace benchrun::runner {

// For a folder without a CMakeLists.txt.
std::string advice_on_build_system(const fs::path& source);

// For a CMake project that has no benchmark target. `cache` is the text of its CMakeCache.txt.
std::string advice_on_options(const fs::path& source, std::string_view cache);

// For a step that failed with this output. `cache` is empty without CMake.
std::string advice_on_failure(const fs::path& source, std::string_view cache, std::string_view output);

// For a step that failed in a copy of a checkout, which lacks these files and folders.
std::string advice_on_ignored(const std::vector<std::string>& ignored, std::string_view output);

}  // namespace benchrun::runner
