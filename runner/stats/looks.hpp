#pragma once

#include <cstddef>
#include <optional>

namespace benchrun::runner::stats {

// Shares one error rate between early looks at a growing sample and the last look. The early looks fall on
// sizes that are fixed in advance, and all shares add up to less than `alpha`, so stopping at any of them
// keeps the error rate.
class Looks {
 public:
  // Looks after the first fall on multiples of `step`.
  Looks(double alpha, std::size_t first_size, std::size_t step = 1)
      : alpha_(alpha), first_size_(first_size), step_(step) {}

  // The share of a look at this size, if one falls there.
  std::optional<double> early(std::size_t size) const {
    double number = 1;
    for (std::size_t due = first_size_; due <= size;
         due = (due + (due + 1) / 2 + step_ - 1) / step_ * step_, ++number) {
      if (due == size) return alpha_ * early_share / (number * (number + 1));
    }
    return std::nullopt;
  }

  // For the look when the time is up, which the values themselves do not decide.
  double last() const { return alpha_ * (1 - early_share); }

 private:
  static constexpr double early_share = 0.25;

  double alpha_;
  std::size_t first_size_;
  std::size_t step_;
};

}  // namespace benchrun::runner::stats
