#include "analysis/unpaired.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "analysis/scores.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

Result row(const char* name, std::vector<std::vector<double>> forks, const char* unit = "ns/op",
           Mode mode = Mode::avgt) {
  Result result{.id = {name, {}, mode}, .primary = {.unit = unit, .raw = std::move(forks)}};
  summarize(result.primary);
  result.ratio = Ratio{.baseline = RunId{"base", {}, mode}};
  return result;
}

Ratio ratio_of(const Result& baseline, const Result& other) {
  std::vector<Result> results{baseline, other};
  fill_ratios(results);
  return results[1].ratio.value();
}

TEST(Ratios, AreOfTimeInEveryModeAndUnit) {
  EXPECT_DOUBLE_EQ(ratio_of(row("base", {{2}}, "us/op"), row("a", {{500}})).value, 0.25);
  EXPECT_DOUBLE_EQ(
      ratio_of(row("base", {{1}}, "ops/ms", Mode::thrpt), row("a", {{250}}, "ops/s", Mode::thrpt)).value, 4);
}

TEST(Ratios, HaveNoIntervalFromTheIterationsOfOneFork) {
  const Ratio ratio = ratio_of(row("base", {{1}, {1}, {1}}), row("a", {{2, 2.01, 1.99, 2, 2}}));
  EXPECT_TRUE(std::isnan(ratio.confidence[0]));
  EXPECT_TRUE(ratio.note.starts_with("no interval from one fork")) << ratio.note;
}

TEST(Ratios, CoverTheTruthThoughAForksIterationsAgree) {
  stats::Random random(3);
  const auto forks = [&random](double mean, double spread) {
    std::vector<std::vector<double>> all;
    for (int fork = 0; fork < 5; ++fork) {
      const double normal = std::sqrt(-2 * std::log(1 - random.fraction())) *
                            std::cos(2 * std::numbers::pi * random.fraction());
      all.emplace_back(3, mean * std::exp(spread * normal - spread * spread / 2));
    }
    return all;
  };
  int misses = 0;
  int told_from_one = 0;
  for (int sample = 0; sample < 2000; ++sample) {
    const auto [low, high] = ratio_of(row("base", forks(10, 0.05)), row("a", forks(30, 0.15))).confidence;
    misses += low <= 3 && 3 <= high ? 0 : 1;
    told_from_one += low > 1 ? 1 : 0;
  }
  EXPECT_LE(misses, 20);
  EXPECT_EQ(told_from_one, 2000);
}

TEST(Precision, WidensTheForkErrorToTheRateThatStoppingNeeds) {
  Result result = row("a", {{99}, {100}, {101}});
  apply_precision(result, 0.02);
  const double critical = stats::student_critical_value(stats::alpha_after_stopping(0.01), 2);
  EXPECT_NEAR(result.primary.fork_error, critical / std::sqrt(3), 1e-9);
  EXPECT_FALSE(has_reached_precision(result));
}

}  // namespace
}  // namespace benchrun::runner
