#include "analysis/pair_samples.hpp"

#include <algorithm>
#include <cmath>

#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

// Forks of one build differ by up to a fifth through the luck of their pages and branch history.
const double far_off_distance = std::log(1.5);
// Beyond this, noise is no excuse for a long pair: another one has to settle it.
constexpr double widest_allowance = 0.05;

// What a layout costs changes by about this much while a neighbour comes and goes.
constexpr double wandering_share = 0.3;

bool is_long(const PairReading& pair) { return !std::isnan(pair.long_log_ratio); }

LongPairs what_long_pairs_say(const Comparison& row, const stats::BlockedSample& medians,
                              const stats::BlockedSample& total_ratios) {
  const std::size_t count = long_pairs_of(row);
  if (count == 0) return LongPairs::agree;
  const double usual = stats::trimmed_mean(medians.group_means());
  // Stalls that the short pairs' totals show as well need no long pairs to measure them.
  const stats::Interval totals = total_ratios.trimmed_interval(0.001);
  bool totals_show_it = !totals.holds(usual);
  std::size_t above = 0;
  std::size_t below = 0;
  for (const PairReading& pair : row.pairs) {
    if (!is_long(pair)) continue;
    totals_show_it = totals_show_it && totals.holds(pair.long_log_ratio);
    const double allowance =
        std::max(std::log1p(row.threshold), std::min(4 * pair.long_error, widest_allowance)) +
        wandering_share * std::abs(pair.median_log_ratio - usual);
    // Its own short slices share its layout and its luck; the other pairs' do not share their accidents.
    const auto [least, most] = std::minmax(pair.median_log_ratio, usual);
    above += pair.long_log_ratio > most + allowance ? 1 : 0;
    below += pair.long_log_ratio < least - allowance ? 1 : 0;
  }
  if (2 * std::max(above, below) <= count) return LongPairs::agree;
  if (totals_show_it) return LongPairs::agree_with_totals;
  return count == 1 ? LongPairs::in_doubt : LongPairs::disagree;
}

}  // namespace

PairSamples::PairSamples(const Comparison& row)
    : medians(sample_of(row, &PairReading::median_log_ratio)),
      totals(sample_of(row, &PairReading::total_log_ratio)),
      far_off(medians.far_off_values(far_off_distance)),
      long_pairs_say(what_long_pairs_say(row, medians, totals)) {}

bool PairSamples::scatter() const {
  // Less than this is the error within a pair, which brief ones would only make larger.
  constexpr double least_scatter = 0.005;
  // Brief pairs would miss the stalls that the totals are about to prove.
  return std::sqrt(stats::Sample(medians.group_means()).variance()) > least_scatter &&
         long_pairs_say != LongPairs::agree_with_totals;
}

bool PairSamples::lie_well_within(double threshold) const {
  const auto is_small = [threshold](const stats::BlockedSample& ratios) {
    return std::abs(stats::trimmed_mean(ratios.group_means())) < threshold / 4;
  };
  return long_pairs_say == LongPairs::agree && is_small(medians) && is_small(totals);
}

stats::BlockedSample sample_of(const Comparison& row, double PairReading::*ratio) {
  const bool has_layouts = !row.pairs.empty() && row.pairs.front().layout.has_value();
  stats::BlockedSample sample(has_layouts ? layouts_per_block : 1);
  for (std::size_t i = 0; i < row.pairs.size(); ++i) {
    const PairReading& pair = row.pairs[i];
    if (!std::isnan(pair.*ratio)) sample.add(pair.layout.value_or(pair.setup.value_or(i)), pair.*ratio);
  }
  return sample;
}

std::size_t long_pairs_of(const Comparison& row) {
  return std::count_if(row.pairs.begin(), row.pairs.end(), is_long);
}

}  // namespace benchrun::runner
