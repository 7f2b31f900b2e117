#pragma once

#include <cstdint>
#include <utility>
#include <vector>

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

}  // namespace benchrun::runner::stats
