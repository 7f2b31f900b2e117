#pragma once

#include <string>

#include "model/comparison.hpp"

namespace benchrun::runner {

// Holds two stored results against each other by their fork means. `label` is empty for the score, or names a
// secondary metric that both have. `alpha` is this row's share of the error rate.
Comparison compare_results(const Result& base, const Result& candidate, const std::string& label,
                           double threshold, double alpha);

}  // namespace benchrun::runner
