#include <gtest/gtest.h>

#include "analysis/scores.hpp"

namespace benchrun::runner {
namespace {

// Each fork has two iterations of a millisecond, which make so many calls, and declares its items for a call.
Result with_items(Mode mode, const std::vector<std::pair<std::array<std::uint64_t, 2>, double>>& forks) {
  const auto catalog = std::make_shared<const Catalog>(Catalog{.benchmarks = {{"a"}}});
  const runner::Run run{{{"a", {}, mode}, {}, {1}}, catalog, catalog->benchmarks.data()};
  ResultBuilder builder(run, nullptr);
  for (const auto& [iterations, items] : forks) {
    ForkMeasurement fork{.summary = TrialSummary{{{0, "items", "items/s", MetricKind::rate, items}}}};
    for (const std::uint64_t calls : iterations) {
      WindowReading& window = fork.windows.emplace_back(WindowReading{.threads = {{0, calls, 1e6}}});
      if (mode == Mode::sample) window.histograms = {{{1e6 / static_cast<double>(calls), calls}}};
    }
    builder.add_fork(1, fork);
  }
  return builder.result();
}

TEST(Rates, AgreeWithTheScoreInEveryMode) {
  for (const Mode mode : {Mode::thrpt, Mode::avgt, Mode::sample, Mode::ss}) {
    const Result result = with_items(mode, {{{1000, 100}, 2}, {{10, 20}, 2}, {{500, 500}, 2}});
    const double calls_per_ns = mode == Mode::thrpt ? result.primary.score : 1 / result.primary.score;
    EXPECT_NEAR(result.secondary.at("items").score / (2e9 * calls_per_ns), 1, 1e-9) << name_of(mode);
  }
}

TEST(Rates, AreAllTheWorkOverAllTheTime) {
  const Result result = with_items(Mode::avgt, {{{1000, 250}, 10}, {{1000, 1000}, 0}, {{500, 500}, 1}});
  const Metric& items = result.secondary.at("items");
  EXPECT_NEAR(items.score, 22 / 11e-6, 1e-3);
  EXPECT_NEAR(score_in_fork(result, items, 0), 20 / 5e-6, 1e-3);
  EXPECT_DOUBLE_EQ(items.raw.at(0).at(0), 1e7);
}

}  // namespace
}  // namespace benchrun::runner
