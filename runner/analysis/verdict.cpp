#include "analysis/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/units.hpp"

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

// The new score follows from the base's and the change, which is far more exact than either: a machine's
// speed wanders, and only their ratio is measured side by side.
void set_scores(Comparison& row) {
  std::vector<double> base_scores;
  std::vector<double> long_base_scores;
  std::vector<double> new_scores;
  for (const PairReading& pair : row.pairs) {
    base_scores.push_back(pair.base_score);
    new_scores.push_back(pair.new_score);
    if (!std::isnan(pair.long_base_score)) long_base_scores.push_back(pair.long_base_score);
  }
  // In short slices each side pays for the caches that the other has emptied.
  const bool by_long = !long_base_scores.empty() && is_timed(row);
  row.base_score = stats::trimmed_mean(by_long || row.basis == "long" ? long_base_scores : base_scores);
  const double growth = 1 + row.change;
  row.new_score = row.better == Better::higher ? row.base_score / growth : row.base_score * growth;
  if (!std::isfinite(growth) || !std::isfinite(row.new_score) || growth == 0)
    row.new_score = stats::trimmed_mean(new_scores);
}

bool is_clear(const Band& band, Verdict verdict, const Interval& interval) {
  // Stopping as soon as an estimate crosses the threshold would favour the rows that noise pushed across.
  return verdict == Verdict::same || interval.low > band.most || interval.high < band.least;
}

// What the short slices of a row show at one look.
struct ShortEvidence {
  ShortEvidence(const Comparison& row, const PairSamples& samples, double alpha)
      : band(row.threshold),
        medians(samples.medians.trimmed_interval(0.6 * alpha)),
        totals(samples.totals.trimmed_interval(0.3 * alpha)),
        untrimmed(samples.medians.plain_interval(0.1 * alpha)),
        processes_differ(!samples.far_off.empty()),
        long_pairs_agree(samples.long_pairs_say == LongPairs::agree),
        borne_out(long_pairs_of(row) > 0 && long_pairs_agree && totals.holds(medians.estimate) &&
                  !is_change(band.verdict_of(totals))) {}

  Band band;
  Interval medians;
  Interval totals;
  Interval untrimmed;  // of the medians
  bool processes_differ;
  bool long_pairs_agree;
  bool borne_out;  // the medians, by a long pair; totals that are merely noisy then say less
};

enum class Statistic { medians, totals, untrimmed };

const Interval& interval_of(const ShortEvidence& seen, Statistic statistic) {
  return statistic == Statistic::medians  ? seen.medians
         : statistic == Statistic::totals ? seen.totals
                                          : seen.untrimmed;
}

Statistic trimmed_statistic(const ShortEvidence& seen) {
  const bool medians_stand = seen.borne_out && seen.band.verdict_of(seen.medians) != Verdict::unresolved;
  return !medians_stand && totals_decide(seen.band, seen.medians, seen.totals) ? Statistic::totals
                                                                               : Statistic::medians;
}

// A process that really is different is evidence, not an outlier, so a verdict may not rest on trimming it.
Statistic deciding_statistic(const ShortEvidence& seen, Statistic trimmed) {
  const Band& band = seen.band;
  if (seen.processes_differ && is_change(band.verdict_of(seen.untrimmed))) return Statistic::untrimmed;
  if (trimmed == Statistic::totals) return trimmed;
  const Verdict verdict = band.verdict_of(seen.medians);
  const double mean = seen.untrimmed.estimate;
  if (!seen.processes_differ)
    return verdict == Verdict::same && !band.holds(mean) ? Statistic::untrimmed : trimmed;
  const bool mean_agrees =
      (verdict == Verdict::slower && mean > band.most) || (verdict == Verdict::faster && mean < band.least);
  return mean_agrees ? trimmed : Statistic::untrimmed;
}

// Beyond an interval that lies within the threshold.
bool may_be_same(const ShortEvidence& seen) { return !seen.processes_differ && seen.long_pairs_agree; }

bool totals_could_reverse(const ShortEvidence& seen, Verdict verdict) {
  if (verdict == Verdict::slower) return !(seen.totals.low >= seen.band.least);
  if (verdict == Verdict::faster) return !(seen.totals.high <= seen.band.most);
  return !(seen.band.holds(seen.medians) && seen.band.holds(seen.totals));
}

}  // namespace

bool is_timed(const Comparison& row) {
  return convert_unit(1, row.unit, "s") || better_in(row.unit) == Better::higher;
}

double log_cost(double cost) { return std::log(std::clamp(cost, 1e-40, 1e40)); }

bool judge_short_pairs(Comparison& row, const PairSamples& samples, double alpha) {
  const ShortEvidence seen(row, samples, alpha);
  const Statistic trimmed = trimmed_statistic(seen);
  const Statistic statistic = deciding_statistic(seen, trimmed);
  const Interval& deciding = interval_of(seen, statistic);
  Verdict verdict = seen.band.verdict_of(deciding);
  if (verdict == Verdict::same && !may_be_same(seen)) verdict = Verdict::unresolved;
  row.basis = statistic == Statistic::totals ? "totals" : "medians";
  set_outcome(row, verdict, deciding);
  set_scores(row);
  return is_clear(seen.band, verdict, deciding) &&
         ((seen.borne_out && trimmed == Statistic::medians) || !totals_could_reverse(seen, verdict));
}

bool judge_long_pairs(Comparison& row, const PairSamples& samples, double alpha) {
  if (!samples.long_pairs_must_lead()) return judge_short_pairs(row, samples, alpha);
  const Interval by_themselves = sample_of(row, &PairReading::long_log_ratio).trimmed_interval(alpha / 2);
  // What a long life adds can be far steadier than the ratios, which swing with the layout.
  std::vector<double> additions;
  for (const PairReading& pair : row.pairs) {
    if (!std::isnan(pair.long_log_ratio)) additions.push_back(pair.long_log_ratio - pair.median_log_ratio);
  }
  const Interval added = stats::mean_interval(additions, alpha / 4);
  const Interval medians = samples.medians.trimmed_interval(alpha / 4);
  const Interval summed{medians.estimate + added.estimate, medians.low + added.low,
                        medians.high + added.high};
  Interval deciding =
      summed.high - summed.low < by_themselves.high - by_themselves.low ? summed : by_themselves;
  // Where every long pair goes beyond a change that the short ones have shown, that change is the least there
  // is.
  const auto [least, most] = std::minmax_element(additions.begin(), additions.end());
  if (*least > 0 && medians.low > 0)
    deciding.low = std::max(deciding.low, std::min(medians.low, deciding.estimate));
  if (*most < 0 && medians.high < 0)
    deciding.high = std::min(deciding.high, std::max(medians.high, deciding.estimate));

  const Band band(row.threshold);
  row.basis = "long";
  set_outcome(row, band.verdict_of(deciding), deciding);
  set_scores(row);
  return is_clear(band, row.verdict, deciding);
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
