#pragma once

#include "model/result.hpp"

// The statistics of a result, from its raw data.
namespace benchrun::runner {

// How the iterations of all forks become one score.
enum class Pooling { mean, sum, max };

// Fills in a metric's statistics from its raw data or histograms.
void summarize(Metric& metric, Pooling pooling = Pooling::mean);

// A metric's error over the standard deviation of its values. NaN for fewer than three.
double error_per_deviation(std::uint64_t count);

// By fork and iteration; the mean stands for a histogram.
std::vector<std::vector<double>> iteration_scores(const Metric& metric);

// The score of each fork that measured something.
std::vector<double> fork_means(const Metric& metric);

// The same, but forks that are copies of one setup give one mean between them. Intervals rest on these.
std::vector<double> independent_means(const Metric& metric);

// All of a metric's histograms as one list, unsorted.
Bins pooled_bins(const Metric& metric);

// Replaces the primary statistics of a result that was read from a file by those of its raw data.
// Where the file has no raw data to make them from, its own figures stay.
void recompute_primary(Result& result);

// The rest is for results that got forks until their fork error was small enough.

// Notes the target, and widens every fork error.
void apply_precision(Result& result, double target);

bool has_reached_precision(const Result& result);

// How many forks in all would probably reach the target. NaN while there is no fork error.
double forks_for_precision(const Result& result);

// For a run that has ended short of its target.
std::optional<Warning> imprecise_warning(const Result& result);

}  // namespace benchrun::runner
