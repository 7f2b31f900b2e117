#include "analysis/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace benchrun::runner {
namespace {

using stats::Interval;

// The log ratios between which a change does not matter.
struct Band {
  double least;
  double most;

  explicit Band(double threshold)
      : least(std::log1p(-std::min(threshold, 1 - 1e-12))), most(std::log1p(threshold)) {}

  bool holds(double value) const { return least <= value && value <= most; }
  bool holds(const Interval& interval) const { return holds(interval.low) && holds(interval.high); }

  Verdict verdict_of(const Interval& interval) const {
    if (interval.low > 0 && interval.estimate > most) return Verdict::slower;
    if (interval.high < 0 && interval.estimate < least) return Verdict::faster;
    return holds(interval) ? Verdict::same : Verdict::unresolved;
  }
};

bool is_change(Verdict verdict) { return verdict == Verdict::slower || verdict == Verdict::faster; }

// Only a cost that was zero gets this far.
double change_of(double log_ratio) {
  return log_ratio > 45 ? std::numeric_limits<double>::infinity() : std::expm1(log_ratio);
}

void set_outcome(Comparison& row, Verdict verdict, const Interval& interval) {
  row.verdict = verdict;
  row.change = change_of(interval.estimate);
  row.change_confidence = {change_of(interval.low), change_of(interval.high)};
}

// Medians are the sharper of the two, but are blind to rare stalls.
bool totals_decide(const Band& band, const Interval& medians, const Interval& totals) {
  const Verdict by_medians = band.verdict_of(medians);
  const Verdict by_totals = band.verdict_of(totals);
  if (is_change(by_totals)) return by_medians != by_totals || !totals.holds(medians.estimate);
  if (is_change(by_medians)) {
    const bool opposed = by_medians == Verdict::slower ? totals.high < 0 : totals.low > 0;
    return opposed || (by_totals == Verdict::same && !totals.holds(medians.estimate));
  }
  return by_medians == Verdict::same ? !band.holds(totals.estimate) : by_totals == Verdict::same;
}

}  // namespace

double log_cost(double cost) { return std::log(std::clamp(cost, 1e-40, 1e40)); }

bool judge_pairs(Comparison& row, double alpha) {
  std::vector<double> median_ratios;
  std::vector<double> total_ratios;
  std::vector<double> base_scores;
  std::vector<double> new_scores;
  for (const PairReading& pair : row.pairs) {
    median_ratios.push_back(pair.median_log_ratio);
    total_ratios.push_back(pair.total_log_ratio);
    base_scores.push_back(pair.base_score);
    new_scores.push_back(pair.new_score);
  }
  row.base_score = stats::trimmed_mean(base_scores);
  row.new_score = stats::trimmed_mean(new_scores);

  const Band band(row.threshold);
  const Interval medians = stats::trimmed_mean_interval(median_ratios, alpha / 2);
  const Interval totals = stats::trimmed_mean_interval(total_ratios, alpha / 2);
  const bool by_totals = totals_decide(band, medians, totals);
  const Interval& deciding = by_totals ? totals : medians;
  row.basis = by_totals ? "totals" : "medians";
  set_outcome(row, band.verdict_of(deciding), deciding);

  // Stopping as soon as an estimate crosses the threshold would favour the rows that noise pushed across.
  if (row.verdict == Verdict::slower) return deciding.low > band.most && totals.low >= band.least;
  if (row.verdict == Verdict::faster) return deciding.high < band.least && totals.high <= band.most;
  return row.verdict == Verdict::same && band.holds(medians) && band.holds(totals);
}

void judge_interval(Comparison& row, const Interval& interval) {
  set_outcome(row, Band(row.threshold).verdict_of(interval), interval);
}

double effort_to_settle(const Comparison& row) {
  const double half_width = (std::log1p(row.change_confidence[1]) - std::log1p(row.change_confidence[0])) / 2;
  const double size = std::abs(row.change);
  const double needed = size > row.threshold ? std::abs(std::log1p(row.change)) : row.threshold - size;
  // Half again, since the estimate will move as well.
  return 1.5 * std::max(1.0, std::pow(half_width / needed, 2));
}

std::string leaning(const Comparison& row) {
  if (std::abs(row.change) <= row.threshold / 2) return "leans same";
  return row.change > 0 ? "leans slower" : "leans faster";
}

}  // namespace benchrun::runner
