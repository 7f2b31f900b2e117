#pragma once

#include "build/build.hpp"

// What to try when a build gives no benchmarks. Each result is whole lines, or empty. A command in it works
// as it stands.
namespace benchrun::runner {

// For a job none of whose recipes gave any.
std::string advice_on_no_benchmarks(const BuildJob& job);

// For a step that failed with this output.
std::string advice_on_failure(const BuildJob& job, std::string_view output);

// For a step that failed in a copy of a checkout, which lacks these files and folders.
std::string advice_on_ignored(const std::vector<std::string>& ignored, std::string_view output);

}  // namespace benchrun::runner
