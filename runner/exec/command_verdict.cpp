#include "exec/command_verdict.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/verdict.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

constexpr double share_of_plain_mean = 0.1;

std::vector<double> column(const Comparison& row, double PairReading::*member) {
  std::vector<double> values;
  values.reserve(row.pairs.size());
  for (const PairReading& pair : row.pairs) values.push_back(pair.*member);
  return values;
}

// Of the mean cost, which single pairs may give as zero: short times of the kernel's are, and so are counts.
stats::Interval interval_of_totals(const Comparison& row, double alpha) {
  const double base = stats::Sample(column(row, &PairReading::base_score)).mean();
  std::vector<double> differences;
  differences.reserve(row.pairs.size());
  for (const PairReading& pair : row.pairs) differences.push_back(pair.new_score - pair.base_score);
  const stats::Interval found = stats::mean_interval(differences, alpha);
  const auto log_ratio = [&](double difference) { return log_cost(base + difference) - log_cost(base); };
  if (row.better == Better::higher)
    return {-log_ratio(found.estimate), -log_ratio(found.high), -log_ratio(found.low)};
  return {log_ratio(found.estimate), log_ratio(found.low), log_ratio(found.high)};
}

}  // namespace

std::optional<Comparison> row_of_runs(const Result& base, const Result& candidate, const std::string& label,
                                      double threshold) {
  if (!label.empty() && (!base.secondary.contains(label) || !candidate.secondary.contains(label)))
    return std::nullopt;
  const Metric& before = label.empty() ? base.primary : base.secondary.at(label);
  const Metric& after = label.empty() ? candidate.primary : candidate.secondary.at(label);
  Comparison row{.id = candidate.id, .metric = label, .unit = after.unit, .threshold = threshold};
  row.better = after.better;
  if (base.id != candidate.id) row.base_id = base.id;
  for (std::size_t i = 0; i < std::min(before.raw.size(), after.raw.size()); ++i) {
    const double from = before.raw[i].front();
    const double to = after.raw[i].front();
    const double log_ratio = (row.better == Better::higher ? -1 : 1) * (log_cost(to) - log_cost(from));
    if (!std::isnan(from + to)) row.pairs.push_back({from, to, log_ratio, log_ratio});
  }
  if (!label.empty() && row.pairs.empty()) return std::nullopt;
  return row;
}

bool judge_runs(Comparison& row, double alpha) {
  if (row.pairs.empty()) return false;
  const bool has_zero = std::ranges::any_of(
      row.pairs, [](const PairReading& pair) { return pair.base_score == 0 || pair.new_score == 0; });
  const stats::Interval totals = interval_of_totals(row, has_zero ? alpha : share_of_plain_mean * alpha);
  const stats::Interval usual =
      has_zero ? totals
               : stats::trimmed_mean_interval(column(row, &PairReading::median_log_ratio),
                                              (1 - share_of_plain_mean) * alpha);
  judge_interval(row, totals);
  const Verdict by_totals = row.verdict;
  const double mean_change = row.change;
  judge_interval(row, usual);

  // Trimming drops the runs that other work has delayed, but also the rare ones that are slow by themselves.
  const bool totals_decide =
      has_zero || (is_change(by_totals) && (by_totals != row.verdict || !totals.holds(usual.estimate))) ||
      (row.verdict == Verdict::same && std::abs(mean_change) > row.threshold);
  if (totals_decide) judge_interval(row, totals);
  row.basis = totals_decide ? "totals" : "medians";

  // The new score follows from the change, which is far more exact than either score.
  const std::vector<double> base_scores = column(row, &PairReading::base_score);
  row.base_score = totals_decide ? stats::Sample(base_scores).mean() : stats::trimmed_mean(base_scores);
  row.new_score = totals_decide                  ? stats::Sample(column(row, &PairReading::new_score)).mean()
                  : row.better == Better::higher ? row.base_score / (1 + row.change)
                                                 : row.base_score * (1 + row.change);
  return row.verdict == Verdict::same || row.change_confidence[0] > row.threshold ||
         row.change_confidence[1] < -row.threshold;
}

}  // namespace benchrun::runner
