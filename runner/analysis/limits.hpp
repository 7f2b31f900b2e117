#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/limit.hpp"
#include "model/result.hpp"

namespace benchrun::runner {

// Warning ids.
inline constexpr std::string_view limit_exceeded = "limit-exceeded";
inline constexpr std::string_view near_limit = "near-limit";
inline constexpr std::string_view limit_unchecked = "limit-unchecked";

inline bool is_about_limits(const Warning& warning) {
  return warning.id == limit_exceeded || warning.id == near_limit || warning.id == limit_unchecked;
}

struct LimitFindings {
  std::vector<std::string> exceeded;
  std::vector<std::string> problems;  // limits that matched nothing
};

// Holds results against limits, and adds warnings to those beyond a bound, within 5% of it, or in a unit that
// none of their limits can judge. If the results are only `part` of a run, a limit may select none of them.
LimitFindings check_limits(const std::vector<Limit>& limits, std::span<Result> results, bool part);

// A limit that gives a declared name in full is no pattern. `declared_names` is sorted.
void mark_full_names(std::vector<Limit>& limits, const std::vector<std::string_view>& declared_names);

// Before a run: drops limits on declared benchmarks that the run leaves out. `expected` needs only identities
// and primary units, and `declared_names` is sorted. Throws InputError for a limit that matches nothing else,
// or if none is left.
std::vector<Limit> limits_that_apply(std::vector<Limit> limits, std::span<const Result> expected,
                                     const std::vector<std::string_view>& declared_names);

// A comparison of plugins measures no added run and no percentile. Gives a warning for each limit that this
// leaves unchecked, and removes those on percentiles.
std::vector<Warning> set_aside_uncompared(std::vector<Limit>& limits, std::span<const RunId> added);

// A bound for each score, and each count of allocations, `headroom` (a fraction) on the worse side of it.
std::vector<Limit> suggest_limits(std::span<const Result> results, double headroom);

}  // namespace benchrun::runner
