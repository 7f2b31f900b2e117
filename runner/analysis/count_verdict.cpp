#include "analysis/count_verdict.hpp"

#include <algorithm>
#include <functional>

#include "analysis/verdict.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

std::vector<double> log_costs(std::vector<double> counts) {
  std::transform(counts.begin(), counts.end(), counts.begin(), log_cost);
  return counts;
}

}  // namespace

bool is_exact_count(const std::vector<double>& forks) {
  return forks.size() > 1 &&
         std::adjacent_find(forks.begin(), forks.end(), std::not_equal_to()) == forks.end();
}

void judge_counts(Comparison& row, const std::vector<double>& base, const std::vector<double>& candidate,
                  double alpha) {
  row.base_score = stats::Sample(base).mean();
  row.new_score = stats::Sample(candidate).mean();
  if (is_exact_count(base) && is_exact_count(candidate)) {
    row.basis = "exact";
    return judge_interval(row, stats::around(log_cost(row.new_score) - log_cost(row.base_score), 0));
  }
  row.basis = "forks";
  judge_interval(row, stats::difference_interval(log_costs(base), log_costs(candidate), alpha));
  row.note = "the count is not repeatable, so it has an interval";
}

}  // namespace benchrun::runner
