#pragma once

#include "model/comparison.hpp"
#include "model/run.hpp"

namespace benchrun::runner {

namespace exit_status {
inline constexpr int ok = 0;
inline constexpr int failed = 1;
inline constexpr int bad_input = 2;
inline constexpr int regression = 3;
inline constexpr int signalled = 128;
}  // namespace exit_status

struct ExitStatus {
  int code = exit_status::ok;
  std::vector<std::string> reasons;  // those that the table does not make plain
};

// Whatever was to be checked, and was not, gives 2.
ExitStatus exit_status_of(const ResultDocument& document);

// Whether a trailer allows the row's change; for an open row, all that the change could be.
bool is_within_acceptance(const Comparison& row);

// Whether the row itself leads to the status of a regression. Its limits may do so too.
bool is_regression(const Comparison& row, const FailOn& fail_on);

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

// For each run, whether a limit bounds it, or with `on_percentiles`, a percentile of it.
std::vector<bool> have_limits(const std::vector<Limit>& limits, std::span<const Result> expected,
                              bool on_percentiles = false);

// A bound for each score, its allocations and its 99th percentile, `headroom` (a fraction) on the worse side.
std::vector<Limit> suggest_limits(std::span<const Result> results, double headroom);

// A limit that was never checked, since its row got no pair, must not pass.
void warn_of_unmeasured_limits(const std::vector<Limit>& limits, ComparisonDocument& document);

// For each name that any selects, the one with the largest bound. Throws InputError for a malformed pattern.
std::map<std::string, const Acceptance*> acceptances_by_name(const std::vector<Acceptance>& acceptances,
                                                             const std::set<std::string>& names);

// Marks the rows that are worse, and warns of an acceptance that matches no benchmark.
void apply_acceptances(const std::vector<Acceptance>& acceptances, ComparisonDocument& document);

// The trailers that would let the rows pass which are slower or use more memory.
std::vector<std::string> trailers_to_pass(const ComparisonDocument& document);

}  // namespace benchrun::runner
