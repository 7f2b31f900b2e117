#pragma once

#include <span>
#include <string>

#include "analysis/pair_samples.hpp"
#include "model/comparison.hpp"

// What a reader should know about a judged row of a paired comparison. Each adds a warning, or nothing.
namespace benchrun::runner {

void warn_of_far_off_pairs(Comparison& row, const PairSamples& samples);

// Whether a pair of the files as linked is so far from the row's other pairs that it should be repeated.
bool differs_from_layouts(const Comparison& row, double linked_log_ratio);

// `linked` holds the log ratios of the pairs that ran the files as they were linked.
void warn_of_placement(Comparison& row, const PairSamples& samples, std::span<const double> linked);

// `cause` says why some code stayed in one place on each side, and a different one.
void warn_of_one_layout(Comparison& row, const std::string& cause);

// For threaded code that did not get the CPUs it wanted. Withdraws the verdicts that this can fake.
void doubt_for_busy_cpus(Comparison& row, bool sides_use_threads_alike);

}  // namespace benchrun::runner
