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

struct LimitFindings {
  std::vector<std::string> exceeded;
  std::vector<std::string> problems;  // limits that matched nothing
};

// Holds results against limits, and adds warnings to those beyond a bound or within 5% of it.
// If the results are only `part` of a run, a limit may select none of them.
LimitFindings check_limits(const std::vector<Limit>& limits, std::span<Result> results, bool part);

// Before a run: drops limits on declared benchmarks that the run leaves out. `expected` needs only identities
// and primary units, and `declared_names` is sorted. Throws InputError for a limit that matches nothing else,
// or if none is left.
std::vector<Limit> limits_that_apply(std::vector<Limit> limits, std::span<const Result> expected,
                                     const std::vector<std::string_view>& declared_names);

// A bound for each score, and each count of allocations, `headroom` (a fraction) on the worse side of it.
std::vector<Limit> suggest_limits(std::span<const Result> results, double headroom);

}  // namespace benchrun::runner
