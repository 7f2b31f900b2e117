#include "verdict/judge.hpp"

namespace benchrun::runner {
namespace {

using stats::Interval;

// Beyond this, noise is no excuse for a long pair: further ones have to settle it.
constexpr double widest_allowance = 0.05;

// The log ratios between which a change does not matter.
struct Band {
  double least;
  double most;

  explicit Band(double threshold)
      : least(std::log1p(-std::min(threshold, 1 - 1e-12))), most(std::log1p(threshold)) {}

  Verdict verdict_of(const Interval& in_table, const Interval& in_row) const {
    if (in_table.low > 0 && in_table.estimate > most) return Verdict::slower;
    if (in_table.high < 0 && in_table.estimate < least) return Verdict::faster;
    return least <= in_row.low && in_row.high <= most ? Verdict::same : Verdict::unresolved;
  }
};

// For each long pair, its long slices against its short ones. None unless at least half of them show
// something that neither their own short slices show, nor the row's.
std::vector<Unit> what_long_lives_add(const Comparison& row, double short_change) {
  const std::vector<Unit> costs = costs_of_pairs(row);
  std::vector<double> ratios(costs.size());
  std::ranges::transform(costs, ratios.begin(), &Unit::log_ratio);
  // Among noisy pairs, a long one that shows less is mostly luck. To excuse it hides no regression.
  const double widest_below = std::fmax(widest_allowance, 2 * std::sqrt(stats::Sample(ratios).variance()));
  std::vector<Unit> added;
  std::size_t above = 0;
  std::size_t below = 0;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    const PairReading& pair = row.pairs[i];
    if (std::isnan(pair.long_log_ratio)) continue;
    const double own = costs[i].log_ratio();
    const auto allowance = [&](double widest) {
      return std::max(std::log1p(row.threshold), std::min(4 * pair.long_error, widest));
    };
    above += pair.long_log_ratio > std::max(own, short_change) + allowance(widest_allowance) ? 1 : 0;
    below += pair.long_log_ratio < std::min(own, short_change) - allowance(widest_below) ? 1 : 0;
    added.push_back({1, std::exp(pair.long_log_ratio - own)});
  }
  if (2 * std::max(above, below) < added.size()) added.clear();
  return added;
}

Interval change_with(std::span<const Unit> units, std::span<const Unit> added, double alpha) {
  if (added.empty()) return change_of_mean(units, alpha);
  const Interval early = change_of_mean(units, alpha / 2);
  const Interval late = change_of_mean(added, alpha / 2);
  Interval sum =
      stats::around(early.estimate + late.estimate, std::hypot(early.half_width(), late.half_width()));
  // Where a long life only ever adds to the short slices' change, that is the least there is.
  const auto [least, most] = std::ranges::minmax(added, {}, &Unit::candidate);
  if (least.candidate > 1) sum.low = std::max(sum.low, early.low);
  if (most.candidate < 1) sum.high = std::min(sum.high, early.high);
  return sum;
}

// A machine's own stalls blur the totals. Typical slices can still show which way a change goes, but never
// that there is none, nor more of one than the totals show.
Interval with_direction(Interval found, const Interval& typical, double whole_estimate) {
  const auto [least, most] = std::minmax({found.estimate, whole_estimate});
  if (typical.low > 0) found.low = std::max(found.low, std::min(typical.low, least));
  if (typical.high < 0) found.high = std::min(found.high, std::max(typical.high, most));
  return found;
}

// Only a cost that was zero gets this far.
double change_of(double log_ratio) {
  return log_ratio > 45 ? std::numeric_limits<double>::infinity() : std::expm1(log_ratio);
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
  if (!long_base_scores.empty()) base_scores = long_base_scores;
  row.base_score = stats::Sample(base_scores).mean();
  // A rate beside the score is all the work over all the time.
  if (!row.metric.empty() && row.better == Better::higher)
    row.base_score = 1 / stats::Sample(each_of(base_scores, [](double rate) { return 1 / rate; })).mean();
  const double growth = 1 + row.change;
  row.new_score = row.better == Better::higher ? row.base_score / growth : row.base_score * growth;
  if (!std::isfinite(growth) || !std::isfinite(row.new_score) || growth == 0)
    row.new_score = stats::Sample(new_scores).mean();
}

std::vector<double> log_counts(std::vector<double> counts) {
  std::ranges::transform(counts, counts.begin(), log_cost);
  return counts;
}

}  // namespace

Judgement judge(const Comparison& row, const Standard& standard, const Doubt& doubt) {
  if (row.pairs.empty()) {
    const Interval unknown = stats::around(not_a_number, 0);
    return {.in_table = unknown, .in_row = unknown, .lacks_pairs = true};
  }
  const std::vector<Unit> units = units_of(row);
  const std::vector<Unit> whole = units_of(row, Stalls::whole);
  const std::vector<Unit> added = what_long_lives_add(row, change_of_mean(units, row_alpha).estimate);
  const auto interval = [&](double alpha, bool is_for_change) {
    const Interval plain = change_with(whole, added, alpha);
    Interval found = with_robust(plain, change_with(units, added, alpha));
    if (is_for_change && added.empty())
      found =
          with_direction(found, change_of_mean(units_of(row, Stalls::left_out), alpha / 2), plain.estimate);
    const double rounding = 1 + doubt.rounding;
    return Interval{found.estimate, found.low - std::log(doubt.candidate * rounding),
                    found.high + std::log(doubt.base * rounding)};
  };
  Judgement judgement{.in_table = interval(standard.change_alpha, true),
                      .in_row = interval(standard.same_alpha, false),
                      .long_pairs_disagree = !added.empty()};
  const Verdict verdict = Band(row.threshold).verdict_of(judgement.in_table, judgement.in_row);
  // With --layouts, pairs go on where units cannot.
  const std::size_t count = row.pairs.back().setup ? *row.pairs.back().setup + 1 : row.pairs.size();
  judgement.lacks_pairs =
      count < (verdict == Verdict::same ? standard.fewest_for_same : standard.fewest_for_change) ||
      (!added.empty() && added.size() < standard.fewest_long_pairs);
  if (!judgement.lacks_pairs) judgement.verdict = verdict;
  judgement.lacks_cpus =
      judgement.verdict == Verdict::unresolved && doubt.is_of_other_work() &&
      std::exp(judgement.in_row.estimate) * doubt.base / doubt.candidate > 1 + large_change(row.threshold);
  return judgement;
}

Judgement judge(const Interval& interval, double threshold) {
  return {Band(threshold).verdict_of(interval, interval), interval, interval};
}

void record_judgement(Comparison& row, const Judgement& judgement) {
  const Interval& shown = judgement.verdict == Verdict::same ? judgement.in_row : judgement.in_table;
  row.verdict = judgement.verdict;
  row.change = change_of(shown.estimate);
  row.change_confidence = {not_a_number, not_a_number};
  if (!judgement.lacks_pairs && !judgement.lacks_cpus)
    row.change_confidence = {change_of(shown.low), change_of(shown.high)};
  if (row.pairs.empty()) return;
  row.basis = judgement.long_pairs_disagree ? "long" : "totals";
  set_scores(row);
}

bool is_exact_count(const std::vector<double>& forks) {
  return forks.size() > 1 && std::ranges::adjacent_find(forks, std::not_equal_to()) == forks.end();
}

void judge_counts(Comparison& row, const std::vector<double>& base, const std::vector<double>& candidate,
                  double alpha) {
  row.base_score = stats::Sample(base).mean();
  row.new_score = stats::Sample(candidate).mean();
  const bool is_exact = is_exact_count(base) && is_exact_count(candidate);
  const Interval interval = is_exact ? stats::around(log_cost(row.new_score) - log_cost(row.base_score), 0)
                                     : change_of_mean(log_counts(base), log_counts(candidate), alpha);
  record_judgement(row, judge(interval, row.threshold));
  row.basis = is_exact ? "exact" : "forks";
  if (!is_exact) row.note = "the count is not repeatable, so it has an interval";
}

bool is_clear(const Judgement& judgement, double threshold) {
  const Band band(threshold);
  return judgement.verdict == Verdict::same ||
         (is_change(judgement.verdict) &&
          (judgement.in_row.low > band.most || judgement.in_row.high < band.least));
}

double effort_to_settle(const Judgement& judgement, double threshold) {
  const double size = std::abs(judgement.in_table.estimate);
  const double room = std::log1p(threshold) - size;
  const double excess =
      room > 0 ? judgement.in_row.half_width() / room : judgement.in_table.half_width() / size;
  // Half again, since the estimate will move as well.
  return 1.5 * std::max(1.0, excess * excess);
}

double large_change(double threshold) { return std::max(0.10, threshold); }

bool is_unchecked(const Comparison& row) {
  return row.verdict == Verdict::unresolved && !row.is_set_aside &&
         (!(row.change_confidence[0] > -1) || row.change > large_change(row.threshold));
}

std::string leaning(const Comparison& row) {
  if (std::abs(row.change) <= row.threshold / 2) return "leans same";
  return row.change > 0 ? "leans slower" : "leans faster";
}

}  // namespace benchrun::runner
