#pragma once

#include <vector>

#include "model/result.hpp"

namespace benchrun::runner {

// How the iterations of all forks become one score.
enum class Pooling { mean, sum, max };

// Fills in a metric's statistics from its raw data or histograms.
void summarize(Metric& metric, Pooling pooling = Pooling::mean);

// A metric's error over the standard deviation of its values. NaN for fewer than three.
double error_per_deviation(std::uint64_t count);

// The score of each fork that measured something.
std::vector<double> fork_means(const Metric& metric);

// The same, but forks that are copies of one setup give one mean between them. Intervals rest on these.
std::vector<double> independent_means(const Metric& metric);

// All of a metric's histograms as one list, unsorted.
Bins pooled_bins(const Metric& metric);

}  // namespace benchrun::runner
