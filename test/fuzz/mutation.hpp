#pragma once

#include <string>
#include <vector>

#include "stats/sample.hpp"

namespace benchrun::runner::fuzz {

// Makes one small change to the input, often with one of the words.
void mutate(std::string& input, const std::vector<std::string>& words, stats::Random& random);

}  // namespace benchrun::runner::fuzz
