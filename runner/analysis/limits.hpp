#pragma once

#include "model/comparison.hpp"
#include "model/run.hpp"

namespace benchrun::runner {

// What a limits file is held against, before anything is measured. Results need only identities and units.
struct LimitSubjects {
  std::span<const Result> selected;
  std::span<const Result> left_out;              // stored rows that the command line passes over
  std::vector<std::string_view> declared_names;  // selected or not
  std::vector<std::string_view> base_names;      // in a comparison; some may have been removed since
};

std::vector<Result> expected_results(std::span<const Run> runs);

// One file serves a whole suite, so this drops the limits on what is left out. Throws InputError for a limit
// that matches nothing else, or if none is left.
std::vector<Limit> limits_that_apply(std::vector<Limit> limits, LimitSubjects subjects);

// Records on each result the limits that select it, in place of earlier ones, and warns of those that it
// exceeds, nearly exceeds or escapes. Returns a warning for each limit that selects no result.
std::vector<Warning> apply_limits(const std::vector<Limit>& limits, std::span<Result> results);

// The same for the new side of a comparison: the results behind its rows, and those that were added.
void apply_limits(const std::vector<Limit>& limits, std::vector<Result> compared,
                  ComparisonDocument& document);

// For each run, whether a limit bounds it.
std::vector<bool> have_limits(const std::vector<Limit>& limits, std::span<const Result> expected,
                              bool on_percentiles = false);

// A bound for each score, and each count of allocations, `headroom` (a fraction) on the worse side of it.
std::vector<Limit> suggest_limits(std::span<const Result> results, double headroom);

// A limit that was never checked, since its row got no pair, must not pass.
void warn_of_unmeasured_limits(const std::vector<Limit>& limits, ComparisonDocument& document);

}  // namespace benchrun::runner
