#include "analysis/file_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/side_checks.hpp"
#include "analysis/summary.hpp"
#include "analysis/units.hpp"
#include "analysis/verdict.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t fewest_forks = 3;

std::vector<double> fork_log_costs(const Metric& metric, double scale, double direction) {
  std::vector<double> costs = fork_means(metric);
  std::erase_if(costs, [](double mean) { return std::isnan(mean); });
  if (costs.empty() && !std::isnan(metric.score)) costs.push_back(metric.score);
  for (double& cost : costs) cost = direction * log_cost(cost * scale);
  return costs;
}

}  // namespace

Comparison compare_results(const Result& base, const Result& candidate, const std::string& label,
                           double threshold, double alpha) {
  const Metric& before = label.empty() ? base.primary : base.secondary.at(label);
  const Metric& after = label.empty() ? candidate.primary : candidate.secondary.at(label);
  Comparison row{.id = candidate.id,
                 .metric = label,
                 .unit = after.unit,
                 .new_score = after.score,
                 .threshold = threshold,
                 .basis = "forks"};
  if (base.id != candidate.id) row.base_id = base.id;
  const std::optional<double> scale = convert_unit(1, before.unit, after.unit);
  row.base_score = before.score * scale.value_or(not_a_number);
  if (mark_unmeasured(row, base, candidate)) return row;
  if (label.empty()) {
    row.warnings = differences_between(base, candidate, true);
    add_side_warnings(row, "base", base.warnings);
    add_side_warnings(row, "new", candidate.warnings);
  }
  if (!scale) {
    row.note = fmt::format("no verdict: {} cannot be converted to {}", before.unit, after.unit);
    return row;
  }

  const double direction = more_is_better(label, after.unit) ? -1 : 1;
  const std::vector<double> base_costs = fork_log_costs(before, *scale, direction);
  const std::vector<double> new_costs = fork_log_costs(after, 1, direction);
  judge_interval(row, stats::difference_interval(base_costs, new_costs, alpha));

  const std::size_t forks = std::min(base_costs.size(), new_costs.size());
  if (forks < fewest_forks) {
    row.verdict = Verdict::unresolved;
    row.change_confidence = {not_a_number, not_a_number};
    row.note =
        fmt::format("no verdict: each side needs at least {} forks, and one has {}", fewest_forks, forks);
  } else if (row.verdict == Verdict::unresolved) {
    const double needed = std::ceil(effort_to_settle(row) * static_cast<double>(forks));
    row.note = leaning(row) + (needed <= 1000 ? fmt::format("; about -f {:.0f} would settle it", needed)
                                              : "; compare the plugins to settle it");
  }
  return row;
}

}  // namespace benchrun::runner
