#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <thread>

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

bool says(const Comparison& row, const char* words) { return row.note.find(words) != std::string::npos; }

TEST_F(Comparing, ATightTotalBudgetIsKeptAndStillFindsTheChange) {
  launcher.behaviour = [this](const ForkRequest& fork) {
    return Behaviour{noisy(is_new(fork) && name_in(fork) == "b37" ? 1100 : 1000, 0.003)};
  };
  const ComparisonDocument document = compare({"--total-budget", "4s"}, numbered(50));
  EXPECT_LE(seconds, 4.02);
  ASSERT_EQ(document.comparisons.size(), 50U);
  EXPECT_EQ(document.comparisons[0].id.name, "b37");
  EXPECT_EQ(document.comparisons[0].verdict, Verdict::slower);
  for (const Comparison& row : std::span(document.comparisons).subspan(1)) {
    EXPECT_GE(row.pairs.size(), 4U);
    EXPECT_EQ(row.verdict, Verdict::unresolved);
    EXPECT_TRUE(says(row, "too little time")) << row.note;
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
  for (const Comparison& row : rows) EXPECT_TRUE(says(row, "after 0 of 10 pairs")) << row.note;
}

TEST_F(Comparing, OneSlowBenchmarkDoesNotTakeTheTimeOfTheQuickOnes) {
  launcher.behaviour = [](const ForkRequest& fork) { return Behaviour{name_in(fork) == "b0" ? 1e9 : 1000}; };
  for (const Comparison& row : compare({"--total-budget", "20s"}, numbered(6)).comparisons)
    EXPECT_EQ(row.verdict, row.id.name == "b0" ? Verdict::unresolved : Verdict::same);
  EXPECT_LE(seconds, 20);
}

class Estimating : public Comparing {
 protected:
  Estimating() { log_file = testing::TempDir() + "estimates" + std::to_string(getpid()); }
  ~Estimating() override { std::remove(log_file.c_str()); }

  // The last estimate that the log held at a tenth of the time, over that time.
  double estimate_over_truth(int benchmarks) {
    const double start_ns = launcher.now_ns();
    std::map<double, double> said;
    after_pair = [&] { said[(launcher.now_ns() - start_ns) / 1e9] = last_estimate(); };
    compare({}, numbered(benchmarks));
    return said.upper_bound(seconds / 10)->second / seconds;
  }

  double last_estimate() const {
    double estimate = 0;
    std::ifstream log(log_file);
    for (std::string line; std::getline(log, line);) {
      if (!line.starts_with("# Estimate: ")) continue;
      const std::string total = line.substr(12, line.find(" in all") - 12);
      const std::size_t minutes = total.find(" min ");
      estimate = minutes == std::string::npos ? std::stod(total)
                                              : 60 * std::stod(total) + std::stod(total.substr(minutes + 5));
    }
    return estimate;
  }
};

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
    EXPECT_TRUE(in_job() || launcher.forks_alive() < 2);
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
