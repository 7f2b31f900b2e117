// Every interval that a verdict rests on, simulated: it must miss no more often than it states.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "stats/sample.hpp"

namespace benchrun::runner::stats {
namespace {

constexpr double alpha = 0.01;

constexpr std::array<std::size_t, 10> sizes{3, 4, 5, 6, 7, 10, 15, 20, 30, 40};

class Noise {
 public:
  // Every other value is `ratio` times as noisy.
  std::vector<double> draw(std::size_t count, double scale = 1, double ratio = 1) {
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) {
      const double radius = std::sqrt(-2 * std::log(1 - random_.fraction()));
      values[i] =
          radius * std::cos(2 * std::numbers::pi * random_.fraction()) * scale * (i % 2 == 0 ? 1 : ratio);
    }
    return values;
  }

 private:
  Random random_{1};
};

// An exact interval misses `alpha` of the time on average, so each case is allowed three standard deviations
// of chance, and all cases together none.
class MissCount {
 public:
  void simulate(const std::function<Interval()>& interval, const std::string& name, int samples = 4000) {
    int misses = 0;
    for (int i = 0; i < samples; ++i) misses += interval().holds(0) ? 0 : 1;
    EXPECT_LE(misses, alpha * samples + 3 * std::sqrt(alpha * samples)) << name;
    rate_sum_ += static_cast<double>(misses) / samples;
    ++cases_;
  }

  double rate() const { return rate_sum_ / cases_; }

 private:
  double rate_sum_ = 0;
  int cases_ = 0;
};

TEST(Coverage, OfTheTrimmedMean) {
  for (const double ratio : {1.0, 4.0}) {
    Noise noise;
    MissCount count;
    for (const std::size_t size : sizes)
      count.simulate([&] { return trimmed_mean_interval(noise.draw(size, 1, ratio), alpha); },
                     std::to_string(size));
    EXPECT_LE(count.rate(), alpha);
    EXPECT_GT(count.rate(), alpha / 5) << "so wide an interval would find nothing";
  }
}

TEST(Coverage, OfThePlainMean) {
  Noise noise;
  MissCount count;
  for (const std::size_t size : sizes)
    count.simulate([&] { return mean_interval(noise.draw(size, 1, 4), alpha); }, std::to_string(size));
  EXPECT_LE(count.rate(), alpha);
}

TEST(Coverage, OfADifference) {
  Noise noise;
  MissCount count;
  for (const std::size_t before : {3, 5, 20}) {
    for (const std::size_t after : {3, 10, 40}) {
      for (const double scale : {0.1, 1.0, 10.0}) {
        count.simulate(
            [&] { return difference_interval(noise.draw(before), noise.draw(after, scale), alpha); },
            testing::PrintToString(std::tuple(before, after, scale)));
      }
    }
  }
  EXPECT_LE(count.rate(), alpha);
  EXPECT_GT(count.rate(), alpha / 5);
}

TEST(Coverage, OfTablesOf50RowsFrom3And20Forks) {
  Noise noise;
  int tables_with_a_miss = 0;
  for (int table = 0; table < 1000; ++table) {
    bool missed = false;
    for (int row = 0; row < 50; ++row)
      missed = !difference_interval(noise.draw(3), noise.draw(20), alpha / 50).holds(0) || missed;
    tables_with_a_miss += missed ? 1 : 0;
  }
  EXPECT_LE(tables_with_a_miss, 10);
}

}  // namespace
}  // namespace benchrun::runner::stats
