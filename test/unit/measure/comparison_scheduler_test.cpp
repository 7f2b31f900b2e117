#include "analysis/warnings.hpp"
#include "comparing.hpp"

namespace benchrun::runner {
namespace {

TEST_F(Comparing, ASettledRowStopsAtTheFirstLook) {
  const Comparison found = row({"--budget", "10min", "--min-pairs", "3"});
  EXPECT_EQ(found.verdict, Verdict::same);
  EXPECT_EQ(found.pairs.size(), 3U);
}

TEST_F(Comparing, AnOpenRowSpendsItsBudgetAndNoMore) {
  launcher.behaviour = [this](const ForkRequest&) { return Behaviour{noisy(1000, 0.1)}; };
  const Comparison found = row({"--budget", "3s", "--threshold", "0.5"});
  EXPECT_EQ(found.verdict, Verdict::unresolved);
  EXPECT_NEAR(seconds, 3, 0.1);
}

TEST_F(Comparing, WithoutABudgetAnOpenRowThatLooksLikeAChangeGetsMoreTime) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    return Behaviour{noisy(is_new(fork) ? 1036 : 1000, 0.15)};
  };
  EXPECT_EQ(row({"--budget", "2s"}).verdict, Verdict::unresolved);
  EXPECT_NEAR(seconds, 2, 0.1);
  EXPECT_EQ(row().verdict, Verdict::slower);
  EXPECT_LT(seconds, 6.1);
}

TEST_F(Comparing, WithoutABudgetARowGoesOnWhileItCouldHideALargeRegression) {
  double growth = 1;
  launcher.behaviour = [&](const ForkRequest& fork) {
    return Behaviour{noisy(is_new(fork) ? growth * 2e8 : 2e8, 0.2)};
  };
  int found = 0;
  growth = 1.15;
  for (int trial = 0; trial < 100; ++trial) found += row().verdict == Verdict::slower ? 1 : 0;
  EXPECT_GE(found, 95);
  EXPECT_LT(seconds, 64);
  growth = 1.5;
  EXPECT_NE(exit_status_of(compare({"--budget", "1s"})).code, 0);
}

TEST_F(Comparing, TheMinimumOfPairsWinsOverTheBudgetAndIfGivenOverTheTotal) {
  launcher.behaviour = [this](const ForkRequest&) { return Behaviour{noisy(1000, 0.1)}; };
  EXPECT_EQ(row({"--budget", "1us"}).pairs.size(), 12U);
  EXPECT_EQ(row({"--total-budget", "1us", "--min-pairs", "10"}).pairs.size(), 10U);
}

TEST_F(Comparing, TheTotalBudgetGoesToTheRowsThatAreOpen) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    return Behaviour{noisy(1000, fork.trial->id.name == "noisy" ? 0.1 : 0)};
  };
  const auto rows =
      compare({"--total-budget", "6s", "--threshold", "0.5"}, {{"calm"}, {"noisy"}}).comparisons;
  EXPECT_NEAR(seconds, 6, 0.2);
  EXPECT_EQ(rows.at(0).id.name, "noisy");
  EXPECT_GT(rows[0].pairs.size(), 3 * rows.at(1).pairs.size());
}

TEST_F(Comparing, TheSidesOfAPairShareASeedAndTakeTurnsToStart) {
  row({"--min-pairs", "3"});
  const std::vector<ForkRequest>& forks = launcher.started;
  for (std::size_t i = 2; i < forks.size(); i += 2) {
    EXPECT_EQ(forks[i].seed, forks[i + 1].seed);
    EXPECT_NE(forks[i].seed, forks[i - 2].seed);
    if (i > 4) {
      EXPECT_NE(is_new(forks[i]), is_new(forks[i - 2]));
    }
  }
}

TEST_F(Comparing, OneCrashOfTheBaseCostsOnePairWheneverItComes) {
  for (int crashing = 1; crashing <= 5; ++crashing) {
    int base_forks = 0;
    launcher.behaviour = [&](const ForkRequest& fork) {
      return is_new(fork) ? Behaviour{4000} : Behaviour{1000, ++base_forks == crashing};
    };
    const ComparisonDocument document = compare({});
    EXPECT_EQ(exit_status_of(document).code, 3);
    EXPECT_NEAR(document.comparisons.at(0).change, 3, 1e-6);
    EXPECT_TRUE(has_warning(document.comparisons[0].warnings, "base-failed"));
  }
}

TEST_F(Comparing, ABaseThatAlwaysFailsDoesNotBlockItsFix) {
  launcher.behaviour = [](const ForkRequest& fork) { return Behaviour{.fails = !is_new(fork)}; };
  const ComparisonDocument document = compare({});
  EXPECT_EQ(document.comparisons.at(0).failed_side, "base");
  EXPECT_EQ(exit_status_of(document).code, 0);
}

TEST_F(Comparing, OneCrashOfTheNewSideFailsTheRow) {
  int new_forks = 0;
  launcher.behaviour = [&](const ForkRequest& fork) {
    return Behaviour{.fails = is_new(fork) && ++new_forks == 4};
  };
  EXPECT_EQ(exit_status_of(compare({})).code, 1);
}

TEST_F(Comparing, FailOnErrorStopsAtTheFirstFailure) {
  launcher.behaviour = [](const ForkRequest& fork) { return Behaviour{.fails = fork.trial->id.name == "a"}; };
  EXPECT_EQ(compare({}, {{"a"}, {"b"}}).comparisons.size(), 2U);
  EXPECT_TRUE(finished);
  EXPECT_EQ(compare({"-foe", "true"}, {{"a"}, {"b"}}).comparisons.size(), 1U);
  EXPECT_FALSE(finished);
}

}  // namespace
}  // namespace benchrun::runner
