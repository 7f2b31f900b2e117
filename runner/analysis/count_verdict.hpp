#pragma once

#include <vector>

#include "model/comparison.hpp"

namespace benchrun::runner {

// Whether several forks counted, and all the same.
bool is_exact_count(const std::vector<double>& forks);

// Sets a row's scores, verdict and interval from the instructions that each fork of each side counted.
void judge_counts(Comparison& row, const std::vector<double>& base, const std::vector<double>& candidate,
                  double alpha);

}  // namespace benchrun::runner
