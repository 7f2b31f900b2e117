#include "analysis/verdict.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "analysis/slices.hpp"
#include "stats/looks.hpp"
#include "stats/random.hpp"

namespace benchrun::runner {
namespace {

// A machine whose speed wanders and flips between two levels, whose processes each have their own luck, and
// whose interruptions have heavy tails.
class SimulatedMachine {
 public:
  explicit SimulatedMachine(std::uint64_t seed) : random_(seed) {}

  PairReading pair(double true_change, bool base_first) {
    std::array<ForkMeasurement, 2> forks;
    const std::array costs{std::exp(0.004 * heavy_tailed()),
                           (1 + true_change) * std::exp(0.004 * heavy_tailed())};
    for (int slice = 0; slice < 8; ++slice) {
      const std::size_t side = (slice % 2 == 0) == base_first ? 0 : 1;
      drift_ = 0.99 * drift_ + 0.003 * (random_.fraction() - 0.3);
      slowed_ = slowed_ != (random_.below(100) == 0);
      const double interruption = random_.below(50) == 0 ? 0.1 / (random_.fraction() + 0.01) : 0;
      const double ns = 1e5 * (costs[side] * std::exp(drift_) * (slowed_ ? 1.6 : 1) + interruption);
      forks[side].windows.push_back({.threads = {{.calls = 100, .ns = ns}}});
    }
    return SlicedPair(run_, run_, forks, base_first).read("")->reading;
  }

  // Drawing slices is slow, so rows draw their pairs from a large stock.
  Comparison row(const std::vector<PairReading>& stock, double threshold, int table_rows) {
    const stats::Looks looks(table_alpha / table_rows, 10);
    Comparison row{.threshold = threshold};
    for (const std::size_t budget = 20 + random_.below(30); row.pairs.size() < budget;) {
      row.pairs.push_back(stock[random_.below(stock.size())]);
      const std::optional<double> look = looks.early(row.pairs.size());
      if (look && judge_short_pairs(row, PairSamples(row), *look)) return row;
    }
    judge_short_pairs(row, PairSamples(row), looks.last());
    return row;
  }

  std::vector<PairReading> stock(double true_change) {
    std::vector<PairReading> pairs(20'000);
    for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = pair(true_change, i % 2 == 0);
    return pairs;
  }

 private:
  // Student's t with two degrees of freedom, which has no variance.
  double heavy_tailed() {
    const double p = 1e-6 + (1 - 2e-6) * random_.fraction();
    return (2 * p - 1) / std::sqrt(2 * p * (1 - p));
  }

  stats::Random random_;
  Run run_;
  double drift_ = 0;
  bool slowed_ = false;
};

// A threshold of zero makes every interval that misses the truth an alarm.
int tables_with_a_false_alarm(int tables, int rows) {
  SimulatedMachine machine(rows);
  const std::vector<PairReading> stock = machine.stock(0);
  int alarms = 0;
  for (int table = 0; table < tables; ++table) {
    bool alarmed = false;
    for (int row = 0; row < rows; ++row)
      alarmed = machine.row(stock, 0, rows).verdict != Verdict::unresolved || alarmed;
    alarms += alarmed ? 1 : 0;
  }
  return alarms;
}

TEST(Simulation, TablesOfOneRowHoldTheOnePercentLevel) {
  EXPECT_LE(tables_with_a_false_alarm(10'000, 1), 100);
}

TEST(Simulation, TablesOf100RowsHoldTheOnePercentLevel) { EXPECT_LE(tables_with_a_false_alarm(300, 100), 3); }

TEST(Simulation, TheSameMachineShowsARealChange) {
  SimulatedMachine machine(3);
  const std::vector<PairReading> stock = machine.stock(0.015);
  int found = 0;
  for (int i = 0; i < 200; ++i) found += machine.row(stock, 0.005, 1).verdict == Verdict::slower ? 1 : 0;
  EXPECT_GE(found, 180);
}

Comparison row_of(double medians, double totals, double totals_noise) {
  Comparison row;
  for (int i = 0; i < 20; ++i) {
    const double wobble = i % 2 == 0 ? 1 : -1;
    row.pairs.push_back(
        {1, 1, std::log1p(medians) + 0.001 * wobble, std::log1p(totals) + totals_noise * wobble});
  }
  return row;
}

Comparison judged(double medians, double totals, double totals_noise = 0.001) {
  Comparison row = row_of(medians, totals, totals_noise);
  judge_short_pairs(row, PairSamples(row), 0.01);
  return row;
}

TEST(Verdict, EitherStatisticCanFindAChangeAndTotalsWinAConflict) {
  EXPECT_EQ(judged(0.05, 0.05, 0.5).verdict, Verdict::slower);
  EXPECT_EQ(judged(0, 0.1).verdict, Verdict::slower);
  EXPECT_NEAR(judged(-0.05, 0.1).change, 0.1, 1e-9);
  EXPECT_NEAR(judged(0.05, -0.1).change, -0.1, 1e-9);
  EXPECT_NEAR(judged(0.03, 0.13).change, 0.13, 1e-9);
  EXPECT_EQ(judged(0.05, 0.051, 0.01).basis, "medians");
}

TEST(Verdict, TotalsThatRefuteTheMediansDecideEvenWithinTheThreshold) {
  EXPECT_EQ(judged(0.05, -0.015).verdict, Verdict::same);
  EXPECT_EQ(judged(-0.05, 0.015).verdict, Verdict::same);
  EXPECT_EQ(judged(0.05, -0.015, 0.008).verdict, Verdict::unresolved);
}

TEST(Verdict, ARowStaysOpenWhileItsTotalsCouldStillReverseIt) {
  for (const double change : {0.05, -0.05}) {
    Comparison noisy = row_of(change, -change, 0.2);
    EXPECT_FALSE(judge_short_pairs(noisy, PairSamples(noisy), 0.01));
    Comparison clear = row_of(change, change, 0.001);
    EXPECT_TRUE(judge_short_pairs(clear, PairSamples(clear), 0.01));
  }
}

TEST(Verdict, SameNeedsTotalsThatDoNotContradictIt) {
  EXPECT_EQ(judged(0.01, 0.01, 0.5).verdict, Verdict::same);
  EXPECT_EQ(judged(0.01, 0.1, 0.5).verdict, Verdict::unresolved);
}

}  // namespace
}  // namespace benchrun::runner
