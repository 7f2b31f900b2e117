#include "verdict/judge.hpp"

namespace benchrun::runner {
namespace {

using stats::Interval;

// Moves the values that lie more than three deviations from the median in to there. The others spread out to
// make up for it, so that their variance still gives the error of their mean (Huber's method).
std::vector<double> without_strays(std::vector<double> values) {
  const double centre = stats::Sample(values).median();
  std::vector<double> distances(values.size());
  std::ranges::transform(values, distances.begin(), [&](double value) { return std::abs(value - centre); });
  const double reach = 3 * 1.483 * stats::Sample(distances).median();
  const auto kept = std::ranges::count_if(distances, [&](double distance) { return distance <= reach; });
  const double spread = static_cast<double>(values.size()) / static_cast<double>(kept);
  for (double& value : values) value = centre + spread * std::clamp(value - centre, -reach, reach);
  return values;
}

double squared_error(const std::vector<double>& values) {
  return stats::Sample(values).variance() / static_cast<double>(values.size());
}

// What the units of a block share makes them worth less than their number.
double widening_for_blocks(const std::vector<double>& values) {
  return std::sqrt(std::fmax(1, squared_error(block_means(values)) / squared_error(values)));
}

// What a layout's place in its block does to every block is no noise.
double half_width_within_places(const std::vector<double>& values, const std::vector<double>& blocks,
                                double alpha) {
  if (blocks.size() < 3) return std::numeric_limits<double>::infinity();
  std::array<std::vector<double>, layouts_per_block> places;
  for (std::size_t i = 0; i < values.size(); ++i) places.at(i % layouts_per_block).push_back(values[i]);
  double squared = 0;
  for (const std::vector<double>& place : places)
    squared += squared_error(place) / (layouts_per_block * layouts_per_block);
  // Unless places explain most of the scatter, that they explain any is luck.
  if (!(4 * squared < squared_error(values))) return std::numeric_limits<double>::infinity();
  // What the units of a block share is known from few blocks, so it counts twice.
  const double widening = std::max(1.0, squared_error(blocks) / squared);
  return stats::student_critical_value(alpha, static_cast<double>(values.size() - layouts_per_block)) *
         std::sqrt(squared) * widening;
}

// The narrower of two. A few blocks may by luck each have one odd process, so then it has to reach the
// median.
Interval over_blocks(const std::vector<double>& values, double alpha) {
  const std::vector<double> blocks = block_means(values);
  const double margin = std::fmin(stats::mean_interval(blocks, alpha).half_width(),
                                  half_width_within_places(values, blocks, alpha));
  const stats::Sample sample(values);
  const double mean = sample.mean();
  const double other = could_be_luck(blocks.size(), alpha) ? sample.median() : mean;
  return {mean, std::min(mean, other) - margin, std::max(mean, other) + margin};
}

// Noise throws units off in both directions, and as far as it does, the trimmed mean is the sharper measure.
// What lies further out on one side only is no noise, and counts in full.
Interval trimmed_where_noisy(const std::vector<double>& values, double alpha) {
  const stats::Sample sample(values);
  const double centre = sample.median();
  const double reach =
      std::min({sample.percentile(100) - centre, centre - sample.percentile(0), widest_luck - 1});
  std::vector<double> near;
  std::vector<double> beyond;
  for (const double value : values) {
    near.push_back(std::clamp(value, centre - reach, centre + reach));
    beyond.push_back(value - near.back());
  }
  const Interval trimmed = stats::trimmed_mean_interval(near, alpha);
  const Interval rest = stats::mean_interval(beyond, alpha);
  return stats::around(
      trimmed.estimate + rest.estimate,
      std::hypot(trimmed.half_width() * widening_for_blocks(stats::winsorized(near)), rest.half_width()));
}

}  // namespace

bool could_be_luck(std::size_t agreeing, double alpha) { return 2 * std::pow(0.25, agreeing) > alpha; }

double log_cost(double cost) { return std::log(std::clamp(cost, 1e-40, 1e40)); }

PairReading pair_of_scores(double base, double candidate, Better better) {
  const double log_ratio = (better == Better::higher ? -1 : 1) * (log_cost(candidate) - log_cost(base));
  return {base, candidate, log_ratio, log_ratio};
}

std::vector<Unit> costs_of_pairs(const Comparison& row, Stalls kept) {
  // Totals exceed the median slice by the stalls.
  std::vector<double> stalls;
  stalls.reserve(row.pairs.size());
  for (const PairReading& pair : row.pairs) stalls.push_back(pair.total_log_ratio - pair.median_log_ratio);
  if (kept == Stalls::capped) stalls = without_strays(std::move(stalls));
  if (kept == Stalls::left_out) std::ranges::fill(stalls, 0);

  const double sign = row.better == Better::higher ? -1 : 1;
  std::vector<Unit> costs;
  for (const PairReading& pair : row.pairs) {
    const double half = (pair.median_log_ratio + stalls[costs.size()]) / 2;
    // By the side that was disturbed less.
    const double level =
        std::min(sign * log_cost(pair.base_score) + half, sign * log_cost(pair.new_score) - half);
    costs.push_back({std::exp(level - half), std::exp(level + half)});
  }
  return costs;
}

std::vector<Unit> units_of(const Comparison& row, Stalls stalls) {
  const std::vector<Unit> costs = costs_of_pairs(row, stalls);
  std::map<std::size_t, std::pair<Unit, double>> sums;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    auto& [sum, count] = sums[row.pairs[i].layout.value_or(row.pairs[i].setup.value_or(i))];
    sum = {sum.base + costs[i].base, sum.candidate + costs[i].candidate};
    ++count;
  }
  std::vector<Unit> units;
  units.reserve(sums.size());
  for (const auto& [number, group] : sums)
    units.push_back({group.first.base / group.second, group.first.candidate / group.second});
  return units;
}

std::vector<double> block_means(std::span<const double> values) {
  std::vector<double> means;
  if (values.size() % layouts_per_block != 0) return means;
  for (auto start = values.begin(); start != values.end(); start += layouts_per_block)
    means.push_back(std::accumulate(start, start + layouts_per_block, 0.0) / layouts_per_block);
  return means;
}

Interval change_of_mean(std::span<const Unit> units, double alpha) {
  Unit mean;
  const auto count = static_cast<double>(units.size());
  for (const Unit& unit : units)
    mean = {mean.base + unit.base / count, mean.candidate + unit.candidate / count};
  // Each unit's part in the ratio of the means. The mean of these is that ratio's logarithm.
  std::vector<double> values;
  values.reserve(units.size());
  for (const Unit& unit : units)
    values.push_back(mean.log_ratio() + unit.candidate / mean.candidate - unit.base / mean.base);

  // Four intervals for one quantity, each at a quarter of the rate, so that the narrowest holds too. Blocks
  // even out the luck of layouts, but they are few.
  const double by_units = stats::mean_interval(values, alpha / 4).half_width() * widening_for_blocks(values);
  const Interval of_units = stats::around(mean.log_ratio(), by_units);
  const Interval of_blocks = over_blocks(values, alpha / 4);
  const Interval plain = of_units.half_width() <= of_blocks.half_width() ? of_units : of_blocks;
  const Interval trimmed = trimmed_where_noisy(values, alpha / 4);
  return trimmed.half_width() < plain.half_width() ? with_robust(plain, trimmed) : plain;
}

Interval change_of_mean(std::vector<double> base, std::vector<double> candidate, double alpha) {
  for (std::vector<double>* costs : {&base, &candidate}) {
    for (double& cost : *costs) cost = std::exp(cost);
    const double mean = stats::Sample(*costs).mean();
    for (double& cost : *costs) cost = std::log(mean) + cost / mean - 1;
  }
  return stats::difference_interval(base, candidate, alpha);
}

Interval with_robust(const Interval& plain, const Interval& robust) {
  if (!plain.holds(robust.estimate)) return plain;
  return {robust.estimate, std::min(robust.low, plain.estimate), std::max(robust.high, plain.estimate)};
}

}  // namespace benchrun::runner
