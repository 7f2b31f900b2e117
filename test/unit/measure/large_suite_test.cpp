#include <map>
#include <thread>

#include "analysis/warnings.hpp"
#include "comparing.hpp"

namespace benchrun::runner {
namespace {

std::vector<BenchmarkInfo> numbered(int count) {
  std::vector<BenchmarkInfo> benchmarks;
  benchmarks.reserve(count);
  for (int i = 0; i < count; ++i) benchmarks.push_back({"b" + std::to_string(i)});
  return benchmarks;
}

const std::string& name_in(const ForkRequest& fork) { return fork.trial->id.name; }

TEST_F(Comparing, ATightTotalBudgetIsKeptFindsTheChangeAndBringsRowsToAVerdict) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    return Behaviour{noisy(is_new(fork) && name_in(fork) == "b37" ? 1100 : 1000, 0.003)};
  };
  const ComparisonDocument document = compare({"--total-budget", "5s"}, numbered(50));
  EXPECT_LE(seconds, 5.02);
  ASSERT_EQ(document.comparisons.size(), 50U);
  EXPECT_EQ(document.comparisons[0].id.name, "b37");
  EXPECT_EQ(exit_status_of(document).code, 3);
  EXPECT_GE(std::ranges::count(document.comparisons, Verdict::same, &Comparison::verdict), 15);
  const auto is_half_done = [](const Comparison& row) { return is_unchecked(row) && row.pairs.size() > 1; };
  EXPECT_LE(std::ranges::count_if(document.comparisons, is_half_done), 1);
}

TEST_F(Comparing, RowsThatWereNotCheckedDoNotPassAndTheTimeThatTheyNeedIsEnough) {
  const ComparisonDocument document = compare({"--total-budget", "3s"}, numbered(50));
  EXPECT_EQ(exit_status_of(document).code, 2);
  EXPECT_EQ(exit_status_of(compare({"--total-budget", "3s", "--fail-on", "none"}, numbered(50))).code, 0);
  ASSERT_TRUE(has_warning(document.warnings, warning_id::little_time));
  const std::string& advice = document.warnings[0].message;
  const std::size_t end = advice.find('\n');
  const std::size_t start = advice.rfind(' ', end) + 1;
  EXPECT_EQ(exit_status_of(compare({"--total-budget", advice.substr(start, end - start)}, numbered(50))).code,
            0);
}

TEST_F(Comparing, CostlySetupDoesNotStarveACheapRowWhereverItStands) {
  for (const char* cheap : {"b0", "b30"}) {
    launcher.behaviour = [cheap](const ForkRequest& fork) {
      const auto timeout_ns = static_cast<double>(fork.load_timeout_ns);
      const double setup_ns = name_in(fork) == cheap ? 2e6 : 400e6;
      return Behaviour{.fails = setup_ns > timeout_ns, .start_ns = std::min(setup_ns, timeout_ns)};
    };
    const auto rows = compare({"--total-budget", "8s", "--setups", "each"}, numbered(31)).comparisons;
    EXPECT_EQ(rows.back().id.name, cheap);
    EXPECT_EQ(rows.back().verdict, Verdict::same);
    EXPECT_EQ(rows.front().verdict, Verdict::unresolved);
  }
}

TEST_F(Comparing, SameOnLessEvidenceSaysSo) {
  for (const Comparison& row : compare({"--total-budget", "2s"}, numbered(4)).comparisons) {
    EXPECT_EQ(row.verdict, Verdict::same);
    EXPECT_TRUE(says(row, "little time")) << row.note;
  }
  EXPECT_EQ(row({"--total-budget", "1min"}).note, "");
}

TEST_F(Comparing, ARowThatNeverRanIsListedAsUnresolved) {
  const auto rows = compare({"--total-budget", "1ms"}, numbered(3)).comparisons;
  ASSERT_EQ(rows.size(), 3U);
  for (const Comparison& row : rows) EXPECT_TRUE(says(row, "after 0 pairs")) << row.note;
}

TEST_F(Comparing, OneSlowBenchmarkDoesNotTakeTheTimeOfTheQuickOnes) {
  launcher.behaviour = [](const ForkRequest& fork) { return Behaviour{name_in(fork) == "b0" ? 1e9 : 1000}; };
  for (const Comparison& row : compare({"--total-budget", "20s"}, numbered(6)).comparisons)
    EXPECT_EQ(row.verdict, row.id.name == "b0" ? Verdict::unresolved : Verdict::same);
  EXPECT_LE(seconds, 20);
}

class Estimating : public Comparing {
 protected:
  // The last estimate before a tenth of the time had passed, over that time.
  double estimate_over_truth(int benchmarks) {
    events.all.clear();
    compare({"--setups", "each"}, numbered(benchmarks));
    const Progress& said = *(std::ranges::upper_bound(events.all, seconds / 10, {}, &Progress::elapsed) - 1);
    return (said.elapsed + said.left) / seconds;
  }
};

TEST_F(Estimating, ItIsALowerBoundUntilEveryRowHasShownItsPace) {
  launcher.behaviour = [](const ForkRequest& fork) { return Behaviour{name_in(fork) == "b2" ? 2e9 : 1e8}; };
  estimate_over_truth(3);
  for (const Progress& said : events.all)
    EXPECT_TRUE(said.is_lower_bound || said.elapsed + said.left > 0.8 * seconds) << said.elapsed;
  EXPECT_FALSE(events.all.back().is_lower_bound);
}

TEST_F(Estimating, SlowCallsAndSlowSetupShowInThePilot) {
  launcher.behaviour = [](const ForkRequest&) { return Behaviour{2e9}; };
  EXPECT_NEAR(estimate_over_truth(1), 1, 0.15);
  launcher.behaviour = [](const ForkRequest&) { return Behaviour{.call_ns = 1e6, .start_ns = 2e9}; };
  EXPECT_NEAR(estimate_over_truth(1), 1, 0.15);
}

TEST_F(Estimating, TheFirstRowsShowHowManyStayOpen) {
  for (const double spread : {0.0, 0.1}) {
    launcher.behaviour = [&](const ForkRequest&) { return Behaviour{noisy(1e6, spread)}; };
    EXPECT_NEAR(estimate_over_truth(80), 1, 0.3) << spread;
  }
}

// Makes the jobs overlap, however the machine schedules their threads.
class SideBySide : public Comparing {
 protected:
  SideBySide() { jobs = 2; }

  void wait_for_both_jobs() {
    if (!in_job()) return;
    seen_.insert(std::this_thread::get_id());
    while (seen_.size() < 2) {
      const HostLock waiting = HostLock::released();
      std::this_thread::yield();
    }
  }

  bool in_job() const { return std::this_thread::get_id() != host_; }

 private:
  std::thread::id host_ = std::this_thread::get_id();
  std::set<std::thread::id> seen_;
};

TEST_F(SideBySide, ASlowerRowIsConfirmedAlone) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    wait_for_both_jobs();
    const bool is_slow = name_in(fork) == "b0" || (name_in(fork) == "b1" && in_job());
    return Behaviour{is_new(fork) && is_slow ? 1100.0 : 1000.0};
  };
  const auto rows = compare({"--budget", "0.4s"}, numbered(2)).comparisons;
  EXPECT_EQ(rows.at(0).id.name, "b0");
  EXPECT_EQ(rows[0].verdict, Verdict::slower);
  EXPECT_EQ(rows.at(1).verdict, Verdict::same);
  EXPECT_TRUE(says(rows[1], "slower beside other jobs")) << rows[1].note;
}

TEST_F(SideBySide, WhatNeedsTheMachineRunsAlone) {
  std::map<std::string, int> in_jobs;
  launcher.behaviour = [&](const ForkRequest& fork) {
    wait_for_both_jobs();
    if (in_job()) ++in_jobs[name_in(fork)];
    EXPECT_TRUE(in_job() || launcher.alive() < 2);
    return Behaviour{.fails_beside_another = name_in(fork) == "b0",
                     .is_busy_and_unstoppable = name_in(fork) == "b1"};
  };
  for (const Comparison& row : compare({"--budget", "0.4s"}, numbered(4)).comparisons)
    EXPECT_EQ(row.verdict, Verdict::same) << row.id.name;
  EXPECT_LE(in_jobs["b0"], 2);
  EXPECT_EQ(in_jobs["b1"], 2);
  EXPECT_GT(in_jobs["b2"], 20);
}

TEST_F(SideBySide, AnErrorInOneJobEndsAll) {
  launcher.behaviour = [this](const ForkRequest&) {
    wait_for_both_jobs();
    if (launcher.started.size() == 30) throw std::runtime_error("no more processes");
    return Behaviour();
  };
  EXPECT_THROW(compare({}, numbered(20)), std::runtime_error);
  EXPECT_LT(launcher.started.size(), 100U);
}

TEST(Jobs, EachHasACoreWithinTheQuota) {
  EXPECT_EQ(cpus_for_jobs(2, {0, 2, 4}, 0), (std::vector{2, 4}));
  EXPECT_EQ(cpus_for_jobs(9, {0, 2, 4}, 0).size(), 3U);
  EXPECT_EQ(cpus_for_jobs(0, {0, 2, 4}, 2.5).size(), 2U);
  EXPECT_EQ(cpus_for_jobs(0, {0, 2, 4}, 0.5).size(), 1U);
  EXPECT_EQ(cpus_for_jobs(0, std::vector<int>(64), 0).size(), 8U);
}

}  // namespace
}  // namespace benchrun::runner
