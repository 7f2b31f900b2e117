#pragma once

#include "build/build.hpp"

namespace benchrun::runner {

// Asks Make for a Makefile's rules, as `make -p` prints them.
using MakeRules = std::function<std::string(const fs::path& folder)>;

// What to add to the job for its benchmarks to be built, the likeliest first. The user's choices stay.
std::vector<Recipe> recipes_for(const BuildJob& job, const MakeRules& rules_of);

// As the options of a command, each after a space, and as lines of benchrun.ini.
std::string options_text(const Recipe& recipe);
std::vector<std::string> ini_lines(const Recipe& recipe);

}  // namespace benchrun::runner
