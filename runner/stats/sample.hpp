#pragma once

#include "base/standard.hpp"

namespace benchrun::runner::stats {

// Values with how often each occurred. Statistics that the sample is too small for are NaN.
class Sample {
 public:
  using Bins = std::vector<std::pair<double, std::uint64_t>>;

  explicit Sample(const std::vector<double>& values);
  explicit Sample(Bins bins);

  std::uint64_t count() const { return count_; }
  double sum() const;
  double mean() const;
  double variance() const;  // with the N - 1 denominator
  double median() const { return percentile(50); }

  // Hyndman and Fan's sixth definition, as JMH uses; `rank` is from 0 to 100.
  double percentile(double rank) const;

  // Half the width of the two-sided Student interval for the mean. NaN for two values or fewer, as in JMH.
  double mean_error(double confidence) const;

 private:
  double value_at(std::uint64_t position) const;

  Bins bins_;  // ascending
  std::uint64_t count_ = 0;
  bool holds_nan_ = false;
};

// Each interval misses the truth with probability `alpha` at most. With too few values its ends are infinite.

struct Interval {
  double estimate = 0;
  double low = 0;
  double high = 0;

  bool holds(double value) const { return low <= value && value <= high; }
  double half_width() const { return (high - low) / 2; }
};

inline Interval around(double estimate, double half_width) {
  return {estimate, estimate - half_width, estimate + half_width};
}

// The t that Student's distribution exceeds in absolute value with probability `alpha`.
// NaN unless 0 < alpha < 1 and the degrees of freedom are positive.
double student_critical_value(double alpha, double degrees_of_freedom);

// Student's.
Interval mean_interval(const std::vector<double>& values, double alpha);

// Sorted, with the lowest and the highest fifth moved in to the nearest value that is left.
std::vector<double> winsorized(std::vector<double> values);

// The mean of the middle 60%. NaN for no values.
double trimmed_mean(std::vector<double> values);

// For that mean, by Tukey and McLaughlin's method (Yuen's, for one sample): a few wild values cannot move or
// widen it.
Interval trimmed_mean_interval(std::vector<double> values, double alpha);

// For mean(after) - mean(before), by Banerjee's method, which holds whatever the two sizes and variances.
// Welch's estimates the degrees of freedom, and far too many where three values happen to lie close.
Interval difference_interval(const std::vector<double>& before, const std::vector<double>& after,
                             double alpha);

// A sample that grows until its interval is narrow tends to stop where its values happen to lie close, so a
// plain 99% interval then misses up to 2.7 times in 100. At this error rate it misses `alpha` at most, by
// simulation for an `alpha` of 1% over all ratios of the spread to the width that is asked for.
constexpr double alpha_after_stopping(double alpha) { return 0.3 * alpha; }

// SplitMix64. The standard library's distributions differ between its versions, and a seed must replay
// anywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
  }

  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <class Sequence>
  void shuffle(Sequence& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

// A seed of its own for the `number`th use of `name`.
inline std::uint64_t derive_seed(std::uint64_t seed, std::string_view name, std::int64_t number) {
  for (const char c : name) seed = Random(seed ^ static_cast<unsigned char>(c)).next();
  return Random(seed ^ static_cast<std::uint64_t>(number)).next() >> 1;
}

}  // namespace benchrun::runner::stats
