
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "stats/sample.hpp"

namespace benchrun::runner::stats {
namespace {

// Draws values around 0 until the interval's half-width is 1 or less, or there are `most`.
double share_of_misses(double alpha, double deviation, int fewest, int most) {
  constexpr int samples = 30'000;
  std::vector<double> critical(most + 1);
  for (int n = fewest; n <= most; ++n) critical[n] = student_critical_value(alpha, n - 1);
  Random random(7);
  int misses = 0;
  for (int sample = 0; sample < samples; ++sample) {
    double sum = 0, squares = 0, half_width = HUGE_VAL;
    int n = 0;
    while (half_width > 1 && n < most) {
      const double radius = std::sqrt(-2 * std::log(1 - random.fraction()));
      const double value = deviation * radius * std::cos(2 * std::numbers::pi * random.fraction());
      sum += value;
      squares += value * value;
      if (++n >= fewest) half_width = critical[n] * std::sqrt((squares - sum * sum / n) / (n - 1) / n);
    }
    misses += std::abs(sum / n) > half_width ? 1 : 0;
  }
  return static_cast<double>(misses) / samples;
}

TEST(Stopping, MakesAPlainIntervalMissTooOften) { EXPECT_GT(share_of_misses(0.01, 1.5, 3, 200), 0.02); }

TEST(Stopping, KeepsTheErrorRateWithItsAllowance) {
  const double alpha = alpha_after_stopping(0.01);
  for (const double deviation : {0.2, 0.7, 1.0, 1.3, 1.6, 2.5}) {
    EXPECT_LT(share_of_misses(alpha, deviation, 5, 200), 0.01) << deviation;
    EXPECT_LT(share_of_misses(alpha, deviation, 5, 12), 0.01) << deviation << ", with little time";
    // From three forks on the rate is nearly used up, so chance gets two standard deviations.
    EXPECT_LT(share_of_misses(alpha, deviation, 3, 200), 0.0112) << deviation << ", from three forks";
  }
}

}  // namespace
}  // namespace benchrun::runner::stats
