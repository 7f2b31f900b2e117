#pragma once

#include <span>

#include "model/result.hpp"

namespace benchrun::runner {

// Gives figures to each ratio that names its baseline, from the fork means of the two runs. Where the
// baseline is not among the results, the ratio keeps any figures that it has.
void fill_ratios(std::span<Result> results);

}  // namespace benchrun::runner
