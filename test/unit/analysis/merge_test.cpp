#include "analysis/unpaired.hpp"

#include <gtest/gtest.h>

namespace benchrun::runner {
namespace {

using Texts = std::vector<std::string>;

Texts problems_in(const std::vector<Warning>& warnings) {
  Texts problems;
  for (const auto& [id, message] : warnings) {
    if (id == "shard-problem") problems.push_back(message.substr(0, message.find('\n')));
  }
  return problems;
}

Texts problems_of(const RunDocument& results) { return problems_in(results.front().warnings); }
Texts problems_of(const ComparisonDocument& document) { return problems_in(document.warnings); }

std::shared_ptr<const InvocationFacts> shard(int index, int count, std::uint64_t seed = 0) {
  return std::make_shared<const InvocationFacts>(InvocationFacts{.seed = seed, .shard = Shard{index, count}});
}

std::vector<Result> shard_file(int index, int count, std::uint64_t seed = 0) {
  return {{.id = {.name = "S." + std::to_string(index)},
           .position = index - 1U,
           .invocation = shard(index, count, seed)}};
}

TEST(MergeResults, OrdersByModeThenNameAndKeepsTheOrderOfParameters) {
  const auto row = [](const char* name, Mode mode, const char* size) {
    return Result{.id = {name, {{"n", size}}, mode}};
  };
  const RunDocument merged =
      merge_results({{"1", {row("b", Mode::avgt, "9"), row("b", Mode::avgt, "10"), row("a", Mode::ss, "1")}},
                     {"2", {row("c", Mode::thrpt, "1"), row("a", Mode::avgt, "1")}}});
  Texts order;
  for (const Result& result : merged) order.push_back(to_text(result.id));
  EXPECT_EQ(order, (Texts{"c n=1 (thrpt)", "a n=1 (avgt)", "b n=9 (avgt)", "b n=10 (avgt)", "a n=1 (ss)"}));
  EXPECT_EQ(problems_of(merged), Texts{});
}

TEST(MergeResults, KeepsBothRowsOfARunAndNamesTheirFiles) {
  const auto file = [](double score) {
    return std::vector{Result{.id = {"a"}, .primary = {.score = score}}};
  };
  const RunDocument merged = merge_results({{"old.json", file(1)}, {"new.json", file(2)}});
  ASSERT_EQ(merged.size(), 2U);
  EXPECT_EQ(merged[1].primary.score, 2);
  EXPECT_TRUE(merged[1].warnings.at(0).message.starts_with("one row is from new.json\n"));
  EXPECT_EQ(problems_of(merged), Texts{});
  EXPECT_EQ(merge_results({{"again.json", merged}})[1].warnings, merged[1].warnings);
}

TEST(MergeResults, NamesMissingAndRepeatedShards) {
  EXPECT_EQ(problems_of(merge_results({{"b", shard_file(2, 2)}, {"a", shard_file(1, 2)}})), Texts{});
  EXPECT_EQ(
      problems_of(merge_results({{"a", shard_file(1, 4)}, {"c", shard_file(3, 4)}, {"d", shard_file(3, 4)}})),
      (Texts{"shards 2/4, 4/4 are missing", "shard 3/4 is repeated: in c and in d"}));
  EXPECT_TRUE(
      problems_of(merge_results({{"a", shard_file(1, 100000)}})).at(0).ends_with("99979 more are missing"));
}

TEST(MergeResults, PutsRowsOfShardsBackInPlaceAndNoticesGaps) {
  const auto row = [](const char* size, std::size_t position) {
    return Result{
        .id = {"a", {{"n", size}}}, .position = position, .invocation = shard(position % 2 == 0 ? 1 : 2, 2)};
  };
  const RunDocument merged = merge_results({{"2", {row("1", 1)}}, {"1", {row("9", 0), row("5", 2)}}});
  std::string order;
  for (const Result& result : merged) order += result.id.params[0].second;
  EXPECT_EQ(order, "915");
  EXPECT_EQ(problems_of(merged), Texts{});
  EXPECT_EQ(problems_of(merge_results({{"1", {row("9", 0)}}, {"2", {row("1", 1), row("7", 3)}}})).size(), 1U);
  EXPECT_EQ(problems_of(merge_results({{"1", {row("9", 0)}}, {"2", {row("9", 1)}}})).size(), 1U);
}

TEST(MergeResults, DoesNotCompleteOneSplitWithShardsOfAnother) {
  EXPECT_EQ(problems_of(merge_results({{"a", shard_file(1, 2)}, {"b", shard_file(2, 3)}})),
            (Texts{"the shards come from different splits: into 2 and into 3", "shard 2/2 is missing",
                   "shards 1/3, 3/3 are missing"}));
}

TEST(MergeResults, StillSeesARepeatInAFileThatWasMergedBefore) {
  const RunDocument first = merge_results({{"a", shard_file(1, 1, 7)}, {"b", shard_file(1, 1, 8)}});
  EXPECT_EQ(problems_of(merge_results({{"both", first}})).size(), 1U);
}

ComparisonDocument comparison_shard(int index, int count, Verdict verdict) {
  return {.base_side = {.source = "base.so", .plugins = {{.path = "base.so"}}},
          .comparisons = {{.id = {"S." + std::to_string(index)}, .verdict = verdict}},
          .added = {{"S.new"}},
          .warnings = {{"noisy-host", "busy"}},
          .invocation = shard(index, count)};
}

TEST(MergeComparisons, SortsWorstFirstAndSaysSharedThingsOnce) {
  const ComparisonDocument report = merge_comparisons(
      {{"a", comparison_shard(1, 2, Verdict::same)}, {"b", comparison_shard(2, 2, Verdict::slower)}});
  EXPECT_EQ(problems_of(report), Texts{});
  EXPECT_EQ(report.comparisons.at(0).id.name, "S.2");
  EXPECT_EQ(report.base_side.source, "base.so");
  EXPECT_EQ(report.base_side.plugins.size(), 1U);
  EXPECT_EQ(report.added.size(), 1U);
  EXPECT_EQ(report.warnings.size(), 1U);
  EXPECT_EQ(problems_of(merge_comparisons({{"whole", report}})), Texts{});
}

TEST(MergeComparisons, RecordsAGapInTheReport) {
  const ComparisonDocument report = merge_comparisons(
      {{"a", comparison_shard(1, 3, Verdict::same)}, {"c", comparison_shard(3, 3, Verdict::same)}});
  EXPECT_EQ(problems_of(report), Texts{"shard 2/3 is missing"});
  EXPECT_EQ(problems_of(merge_comparisons({{"again", report}})), problems_of(report));
}

}  // namespace
}  // namespace benchrun::runner
