#include "measure/run_executor.hpp"

#include <gtest/gtest.h>

#include "../plan/suites.hpp"
#include "analysis/checks.hpp"
#include "analysis/warnings.hpp"
#include "fake_launcher.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {
namespace {

class Running : public testing::Test {
 protected:
  RunDocument run(const std::vector<std::string>& words, std::size_t forks_until_signal = 1000) {
    const RunRequest request = run_request(words);
    const std::vector<Listed> all = suite_of({{"a"}, {"b"}, {"c"}});
    const std::vector<runner::Run> runs = make_runs(all, all, {.choices = request.trials});
    Host host(request.trials, request.forks, {}, &launcher);
    Events silence;
    RunExecutor executor(host, runs, request.checks.criteria(), silence);
    launcher.started.clear();
    try {
      executor.run_all([&](bool) {
        if (launcher.started.size() == forks_until_signal) throw Interrupted{2};
      });
    } catch (const Interrupted&) {
    }
    return executor.final_results();
  }

  std::string order(const std::vector<std::string>& words) {
    run(words);
    std::string names;
    for (const ForkRequest& fork : launcher.started) names += fork.trial->id.name;
    return names;
  }

  void let_b_fail() {
    launcher.behaviour = [](const ForkRequest& fork) {
      return Behaviour{.fails = fork.trial->id.name == "b"};
    };
  }

  FakeLauncher launcher;
};

TEST_F(Running, ForksTakeTurnsInASeededShuffle) {
  const std::string names = order({"--seed", "1"});
  ASSERT_EQ(names.size(), 15U);
  for (std::size_t round = 0; round < 5; ++round)
    EXPECT_TRUE(std::is_permutation(&names[3 * round], &names[3 * round] + 3, "abc")) << names;
  EXPECT_EQ(order({"--seed", "1"}), names);
  EXPECT_NE(order({"--seed", "2"}), names);
  EXPECT_EQ(order({"--order", "sequential", "-f", "2"}), "aabbcc");
}

TEST_F(Running, WarmupForksAreRunAndNotScored) {
  EXPECT_EQ(run({"-f", "2", "-wf", "1"}).at(0).primary.raw.size(), 2U);
  EXPECT_EQ(launcher.started.size(), 9U);
}

TEST_F(Running, AFailedRunGetsNoMoreForksAndTheOthersFinish) {
  let_b_fail();
  EXPECT_EQ(order({"--order", "sequential", "-f", "2"}), "aabcc");
  EXPECT_FALSE(has_warning(run({}).at(0).warnings, warning_id::unfinished));
  EXPECT_EQ(exit_status_of(run({})).code, 1);
}

TEST_F(Running, StoppingAtAFailureLeavesTheDocumentUnfinishedAndFailed) {
  let_b_fail();
  const RunDocument results = run({"--order", "sequential", "-foe", "true"});
  ASSERT_EQ(results.size(), 2U);
  EXPECT_TRUE(has_warning(results[0].warnings, warning_id::unfinished));
  EXPECT_EQ(exit_status_of(results).code, 1);
}

TEST_F(Running, ASignalBeforeTheLastForkLeavesTheDocumentUnfinished) {
  EXPECT_EQ(exit_status_of(run({}, 14)).code, 2);
  EXPECT_EQ(exit_status_of(run({}, 15)).code, 0);
}

}  // namespace
}  // namespace benchrun::runner
