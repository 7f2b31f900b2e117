#include "analysis/scores.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace benchrun::runner {
namespace {

TEST(Summarize, PoolsIterationsAndTakesTheForkErrorOverForkMeans) {
  Metric metric{.raw = {{9, 11}, {19, 21}, {29, 31}}};
  summarize(metric);
  EXPECT_EQ(metric.count, 6U);
  EXPECT_DOUBLE_EQ(metric.score, 20);
  EXPECT_NEAR(metric.error, 6.868827 * std::sqrt(81.2 / 6), 1e-5);
  EXPECT_DOUBLE_EQ(metric.confidence[0], 20 - metric.error);
  EXPECT_NEAR(metric.fork_error, 9.924843 * 10 / std::sqrt(3), 1e-5);
}

TEST(Summarize, DoesNotCountAForkThatMeasuredNothing) {
  Metric metric{.raw = {{1, 2, 3}, {}, {6}}};
  summarize(metric);
  EXPECT_DOUBLE_EQ(metric.score, 3);
  EXPECT_EQ(fork_means(metric), (std::vector<double>{2, 6}));
  EXPECT_TRUE(std::isnan(metric.fork_error));
}

TEST(Summarize, WeighsHistogramsByTheirCounts) {
  Metric metric;
  metric.histograms = {{Bins{{10, 8}}, Bins{{10, 1}, {110, 1}}}};
  summarize(metric);
  EXPECT_EQ(metric.count, 10U);
  EXPECT_DOUBLE_EQ(metric.score, 20);
  EXPECT_EQ(metric.percentiles[1], 10);
  EXPECT_EQ(metric.percentiles.back(), 110);
}

TEST(Summarize, GivesSumsAndMaximaNoError) {
  for (const auto& [pooling, expected] : {std::pair(Pooling::sum, 10.0), std::pair(Pooling::max, 4.0)}) {
    Metric metric{.raw = {{1, 4}, {2}, {3}}};
    summarize(metric, pooling);
    EXPECT_EQ(metric.score, expected);
    EXPECT_TRUE(std::isnan(metric.error) && std::isnan(metric.fork_error));
    EXPECT_EQ(metric.confidence, (std::array{expected, expected}));
  }
}

TEST(Summarize, NeverTurnsNoDataIntoZero) {
  for (const Pooling pooling : {Pooling::mean, Pooling::sum, Pooling::max}) {
    Metric metric;
    summarize(metric, pooling);
    EXPECT_TRUE(std::isnan(metric.score));
  }
}

}  // namespace
}  // namespace benchrun::runner
