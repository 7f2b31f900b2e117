#include "explain/noise.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "stats/interval.hpp"
#include "stats/sample.hpp"
#include "stats/student.hpp"

namespace benchrun::runner::explain {
namespace {

// That a profile of two equal sides lists any function.
constexpr double alpha = 0.02;
constexpr double fewest_degrees_of_freedom = 4;
// Without pairs that show their own scatter, it is taken to be this many times what counting alone gives.
constexpr double unseen_scatter = 3;
constexpr double many_degrees_of_freedom = 1000;

}  // namespace

void SampleCounts::add(const SampledStack& stack) {
  counts_.resize(std::max(counts_.size(), stack.pair + 1));
  counts_[stack.pair][stack.side] += stack.samples;
}

void SampleCounts::add(const SampleCounts& other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  for (std::size_t pair = 0; pair < counts_.size(); ++pair) {
    for (const std::size_t side : {0, 1}) counts_[pair][side] += other.at(pair, side);
  }
}

Noise::Noise(const Profile& profile) : pairs_(profile.pairs) {
  for (const SampledStack& stack : profile.stacks) all_.add(stack);
}

// An edited function differs between layouts, and evens out over them. So only the scatter between pairs of
// one layout is noise.
Difference Noise::difference(const SampleCounts& counts, std::size_t rivals) const {
  if (pairs_.empty()) return {};
  const auto pairs = static_cast<double>(pairs_.size());
  std::array<double, 2> means{};
  double counting_variance = 0;
  std::map<std::size_t, std::vector<double>> changes;  // by layout
  for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
    std::array<double, 2> times{};
    for (const std::size_t side : {0, 1}) {
      const double count = counts.at(pair, side);
      const double step = pairs_[pair].sample_time[side];
      times[side] = count * step;
      means[side] += times[side] / pairs;
      counting_variance += std::pow(step / pairs, 2) * count * (1 - count / (all_.at(pair, side) + 1));
    }
    changes[pairs_[pair].layout].push_back(times[1] - times[0]);
  }

  double squares = 0;
  double freedom = 0;
  for (const auto& [layout, values] : changes) {
    if (values.size() < 2) continue;
    squares += stats::Sample(values).variance() * static_cast<double>(values.size() - 1);
    freedom += static_cast<double>(values.size() - 1);
  }
  const double own_alpha = alpha / static_cast<double>(std::max<std::size_t>(1, rivals));
  const double of_counting =
      stats::student_critical_value(own_alpha, many_degrees_of_freedom) * std::sqrt(counting_variance);
  const double margin = freedom < fewest_degrees_of_freedom
                            ? unseen_scatter * of_counting
                            : std::max(of_counting, stats::student_critical_value(own_alpha, freedom) *
                                                        std::sqrt(squares / freedom / pairs));
  return {means[0], means[1], std::abs(means[1] - means[0]) > margin};
}

// Other work on the machine lengthens a wait, and so a few pairs may be far off.
Difference Noise::waiting() const {
  const auto waited = static_cast<std::size_t>(std::ranges::count(pairs_, true, &SampledPair::waited));
  if (2 * waited <= pairs_.size()) return {};
  std::vector<double> bases;
  std::vector<double> changes;
  for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
    const auto cpu = [&](std::size_t side) { return all_.at(pair, side) * pairs_[pair].sample_time[side]; };
    bases.push_back(1 - cpu(0));
    changes.push_back(pairs_[pair].new_time - cpu(1) - bases.back());
  }
  const double base = stats::trimmed_mean(bases);
  return {base, base + stats::trimmed_mean(changes), !stats::trimmed_mean_interval(changes, alpha).holds(0)};
}

}  // namespace benchrun::runner::explain
