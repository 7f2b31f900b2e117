#pragma once

#include "model/comparison.hpp"

// For results that were measured apart: merges them, or holds them against each other in two files, against a
// baseline or over time.
namespace benchrun::runner {

// The contents of files, each with its name.
template <typename Content>
using NamedFiles = std::vector<std::pair<std::string, Content>>;

// Rows come in the order that one run or comparison gives. Nothing is pooled: a run that is in two files
// keeps both rows, each with a warning that names its file. Shards that do not make one whole get a warning
// too.
RunDocument merge_results(NamedFiles<RunDocument> files);
ComparisonDocument merge_comparisons(NamedFiles<ComparisonDocument> files);

// Holds two stored results against each other by their fork means. `label` is empty for the score, or names a
// secondary metric; one that a side lacks gets no verdict. `alpha` is this row's share of the error rate.
Comparison compare_results(const Result& base, const Result& candidate, const std::string& label,
                           double threshold, double alpha);

// Gives figures to each ratio that names its baseline, from the fork means of the two runs. A ratio keeps
// the figures that it has if they include an interval, or if its baseline is not among the results.
void fill_ratios(std::span<Result> results);

// "2026-01-31T12:00:00Z commit=1a2b"; empty if that is not known.
std::string time_and_tags(const Result& result);

// Nothing unless some run is there more than once, from different times or with different tags.
std::optional<History> history_of(std::span<const Result> results);

}  // namespace benchrun::runner
