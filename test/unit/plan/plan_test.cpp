#include "plan/plan.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "plan/comparison_plan.hpp"
#include "suites.hpp"

namespace benchrun::runner {
namespace {

using Texts = std::vector<std::string>;

const ParamInfo sizes{"size", {"10", "20"}, ParamType::integer};

Texts texts_of(const std::vector<RunId>& ids) {
  Texts texts;
  for (const RunId& id : ids) texts.push_back(to_text(id));
  return texts;
}

std::vector<Run> runs_of(const std::vector<BenchmarkInfo>& benchmarks, const Texts& words) {
  const RunRequest request = run_request(words);
  const std::vector<Listed> all = suite_of(benchmarks);
  return make_runs(choose_benchmarks(all, request.selection, request.trials), all,
                   {request.selection.params, request.trials, 4});
}

template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Plan, OrdersRunsByModeNameAndParameters) {
  EXPECT_EQ(texts_of(ids_of(runs_of({{"b"}, {"a", "", {sizes}}}, {"-bm", "ss,thrpt"}))),
            (Texts{"a size=10 (thrpt)", "a size=20 (thrpt)", "b (thrpt)", "a size=10 (ss)", "a size=20 (ss)",
                   "b (ss)"}));
}

TEST(Plan, TheCommandLineWinsOverTheBenchmarkAndThatOverTheDefaults) {
  const Settings settings =
      runs_of({{.name = "a", .settings = {{"forks", "7"}, {"iterations", "9"}}}}, {"-f", "2"})
          .at(0)
          .trial.settings;
  EXPECT_EQ(settings.forks, 2);
  EXPECT_EQ(settings.measurement.count, 9);
  EXPECT_EQ(settings.warmup.count, 5);
}

TEST(Plan, RoundsThreadsUpToWholeGroups) {
  const BenchmarkInfo group{.name = "g", .members = {{"read", 2}, {"write", 1}}};
  EXPECT_EQ(runs_of({group}, {"-t", "max"}).at(0).trial.id.threads, 6);
}

TEST(Plan, FindsThePatternsThatSelectNothing) {
  EXPECT_EQ(unmatched_patterns({"S.sort", "S.find"}, {"sort", "fnid"}), Texts{"fnid"});
}

TEST(Shards, GetAlikeNumbersOfEachKindOfRun) {
  std::vector<RunId> ids;
  for (int name = 0; name < 240; ++name) {
    for (const char* size : {"1", "1000"}) {
      for (const int threads : {1, 2})
        ids.push_back({std::to_string(name), {{"n", size}}, Mode::avgt, threads});
    }
  }
  for (const int count : {2, 3, 4, 40}) {
    std::vector<int> holders(ids.size());
    for (int index = 1; index <= count; ++index) {
      const std::vector<bool> is_own = in_shard(Shard{index, count}, ids);
      int threaded = 0;
      int large = 0;
      for (std::size_t i = 0; i < ids.size(); ++i) {
        holders[i] += is_own[i];
        threaded += is_own[i] && ids[i].threads == 2;
        large += is_own[i] && ids[i].params[0].second == "1000";
      }
      EXPECT_EQ(threaded, 480 / count);
      EXPECT_NEAR(large, 480.0 / count, 2);
    }
    EXPECT_EQ(holders, std::vector<int>(ids.size(), 1));
  }
}

class ComparisonPlanning : public testing::Test {
 protected:
  ComparisonPlan plan(const Texts& words) {
    return plan_comparison(base_, candidate_, compare_request(words), 4);
  }

 private:
  std::vector<Listed> base_ = suite_of({{"kept", "", {sizes}}, {"old"}, {"other"}});
  std::vector<Listed> candidate_ = suite_of({{"kept", "", {sizes}}, {"other"}, {"young"}});
};

TEST_F(ComparisonPlanning, SortsRunsIntoMatchedAddedAndRemoved) {
  const ComparisonPlan whole = plan({"--metric", "misses"});
  EXPECT_EQ(whole.matches.size(), 3U);
  EXPECT_EQ(whole.table_rows, 6U);
  EXPECT_EQ(texts_of(ids_of(whole.added)), Texts{"young (avgt)"});
  EXPECT_EQ(texts_of(whole.removed), Texts{"old (avgt)"});
  EXPECT_GT(whole.added[0].trial.settings.measurement.time.ns, 0);
}

TEST_F(ComparisonPlanning, RefusesAPatternThatMatchesOnNeitherSide) {
  EXPECT_EQ(refusal_of([&] { plan({"kept", "ohter"}); }), "no benchmark on either side matches 'ohter'");
  EXPECT_EQ(refusal_of([&] { plan({"kept", "old", "young"}); }), "accepted");
}

TEST_F(ComparisonPlanning, ShardsShareOutTheMatchesAndAgreeOnTheSelection) {
  const ComparisonPlan first = plan({"--shard", "1/2"});
  const ComparisonPlan second = plan({"--shard", "2/2"});
  EXPECT_EQ(first.matches.size(), 2U);
  EXPECT_EQ(second.matches.at(0).candidate.trial.id, first.other_matches.at(0).candidate.trial.id);
  EXPECT_EQ(first.added.size() + second.added.size(), 1U);
  EXPECT_EQ(first.table_rows, second.table_rows);
  EXPECT_EQ(first.selection, second.selection);
  for (const Texts& other : {Texts{"-e", "old"}, {"-p", "size=10,30"}, {"--metric", "misses"}})
    EXPECT_NE(first.selection, plan(other).selection);
}

TEST(Pairing, RefusesAValueThatNoStoredRowHas) {
  const std::vector<RunId> ids{{"a", {{"size", "10"}}}, {"b", {{"size", "20"}}}};
  const auto refusal = [&](const Selection& selection) {
    return refusal_of([&] { pair_runs(ids, ids, selection, {}); });
  };
  EXPECT_EQ(refusal({.params = {{"size", {"10", "20"}}}}), "accepted");
  EXPECT_EQ(refusal({.params = {{"size", {"10", "30"}}}}), "-p: no run has size=30");
  EXPECT_EQ(refusal({.patterns = {"a"}, .params = {{"size", {"10", "20"}}}}), "-p: no run has size=20");
}

}  // namespace
}  // namespace benchrun::runner
