#include "verdict/judge.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>

#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

// The new side's time in each pair, where the base's is 1. Every pair is a little off, one way or the other.
Comparison row_with(std::size_t pairs, const std::function<double(std::size_t)>& time) {
  Comparison row;
  stats::Random random(1);
  for (std::size_t i = 0; i < pairs; ++i) {
    const double log_ratio = std::log(time(i)) + 0.002 * (random.fraction() - 0.5);
    row.pairs.push_back({1, std::exp(log_ratio), log_ratio, log_ratio, i});
  }
  return row;
}

Comparison steady_row(double time, std::size_t pairs = 16) {
  return row_with(pairs, [time](std::size_t) { return time; });
}

Comparison judged(Comparison row, const Doubt& doubt = {}, std::size_t table_rows = 1) {
  record_judgement(row, judge(row, Looks(table_rows, std::nullopt).last(), doubt));
  return row;
}

TEST(Looks, AllSharesTogetherStayWithinTheErrorRates) {
  const Looks looks(50, std::nullopt);
  Standard spent = looks.last();
  for (std::size_t size = looks.first_size(); size < 100'000; size = looks.size_from(size + 1)) {
    EXPECT_EQ(size % layouts_per_block, 0U);
    spent.change_alpha += looks.early(size).change_alpha;
    spent.same_alpha += looks.early(size).same_alpha;
  }
  EXPECT_LT(spent.change_alpha, table_alpha / 50);
  EXPECT_GT(spent.change_alpha, 0.9 * table_alpha / 50);
  EXPECT_LT(spent.same_alpha / 2, row_alpha);
}

TEST(Judge, TheThresholdDecidesWhatMatters) {
  EXPECT_EQ(judged(steady_row(1.03)).verdict, Verdict::slower);
  EXPECT_EQ(judged(steady_row(1.01)).verdict, Verdict::same);
  EXPECT_EQ(judged(steady_row(0.97)).verdict, Verdict::faster);
}

TEST(Judge, SameDoesNotDependOnTheSizeOfTheTable) {
  const Comparison row = row_with(16, [](std::size_t i) { return i % 3 == 0 ? 1.02 : 0.99; });
  EXPECT_EQ(judged(row, {}, 10'000).verdict, Verdict::same);
  EXPECT_EQ(judged(row, {}, 10'000).change_confidence, judged(row).change_confidence);
}

TEST(Judge, TooFewPairsAreNotChecked) {
  EXPECT_TRUE(is_unchecked(judged(steady_row(1, 12))));
  EXPECT_TRUE(is_unchecked(judged(steady_row(2, 3))));
  EXPECT_TRUE(is_unchecked(judged(Comparison())));
  EXPECT_EQ(judged(steady_row(2, 4)).verdict, Verdict::slower);
  EXPECT_TRUE(is_unchecked(judged(steady_row(2, 8), {}, 1000)));
}

TEST(Judge, TheChangeIsThatOfTheMeanTime) {
  Comparison row = row_with(400, [](std::size_t i) { return i / 3 % 2 == 0 ? 5 : 1; });
  EXPECT_NEAR(judged(row).change, 2, 0.03);
  row.better = Better::higher;
  for (PairReading& pair : row.pairs) pair.new_score = 1 / pair.new_score;
  EXPECT_NEAR(judged(row).change, 2, 0.03);
}

TEST(Judge, ASlowProcessOnOneSideIsNeverTrimmedAway) {
  for (const double time : {1.15, 3.0, 100.0})
    EXPECT_EQ(judged(row_with(16, [time](std::size_t i) { return i == 5 ? time : 1; })).verdict,
              Verdict::unresolved);
}

TEST(Judge, NoiseThatThrowsPairsOffBothWaysHidesNoSmallChange) {
  const auto time = [](std::size_t i) { return 1.03 * (i % 16 == 1 ? 1.3 : i % 16 == 10 ? 1 / 1.3 : 1); };
  const Comparison row = judged(row_with(32, time));
  EXPECT_EQ(row.verdict, Verdict::slower);
  EXPECT_NEAR(row.change, 0.03, 0.005);
}

TEST(Judge, StallsCountIfTheyRecur) {
  const auto stalling = [](std::size_t period, std::size_t pairs = 16) {
    Comparison row = steady_row(1, pairs);
    for (std::size_t i = 0; i < row.pairs.size(); i += period) {
      row.pairs[i].total_log_ratio += std::log(1.2);
      row.pairs[i].new_score *= 1.2;
    }
    return judged(row);
  };
  EXPECT_NEAR(stalling(1).change, 0.2, 0.002);
  EXPECT_EQ(stalling(16).verdict, Verdict::same);
  EXPECT_NE(stalling(4).verdict, Verdict::same);
  EXPECT_EQ(stalling(4, 64).verdict, Verdict::slower);
  EXPECT_NEAR(stalling(4, 64).change, 0.05, 0.002);
}

TEST(Judge, TheMachinesStallsHideNoSteadyChangeButSavedStallsMakeUpForOne) {
  const auto with_stalls = [](double time, double saved) {
    Comparison row = steady_row(time);
    for (std::size_t i = 0; i < row.pairs.size(); ++i)
      row.pairs[i].total_log_ratio += 0.04 * (static_cast<double>(i % 5) - 2) - saved;
    return judged(row).verdict;
  };
  EXPECT_EQ(with_stalls(1.04, 0), Verdict::slower);
  EXPECT_EQ(with_stalls(1.04, 0.04), Verdict::unresolved);
  EXPECT_EQ(with_stalls(1, 0), Verdict::unresolved);
}

TEST(Judge, WithoutPairsTheChangeIsThatOfTheMeanTimeToo) {
  const double slow = std::log(5);
  EXPECT_NEAR(change_of_mean({0, 0, 0, 0}, {0, slow, 0, slow}, 0.01).estimate, std::log(3), 1e-9);
}

TEST(Judge, LongPairsThatDisagreeAddTheirPartOnceThereAreEnough) {
  const auto with_long_pairs = [](std::size_t count, double time) {
    Comparison row = steady_row(0.9);
    for (std::size_t i = 0; i < count; ++i) {
      row.pairs[8 + i].long_log_ratio = std::log(time);
      row.pairs[8 + i].long_error = 0.001;
    }
    return judged(row);
  };
  EXPECT_EQ(with_long_pairs(1, 0.9).verdict, Verdict::faster);
  EXPECT_TRUE(is_unchecked(with_long_pairs(1, 1.5)));
  EXPECT_EQ(with_long_pairs(8, 1.5).verdict, Verdict::slower);
  EXPECT_NEAR(with_long_pairs(8, 1.5).change, 0.5, 0.002);
}

TEST(Judge, ADoubtWidensTheIntervalAndErasesNoLargeChange) {
  EXPECT_EQ(judged(steady_row(50), {2, 2}).verdict, Verdict::slower);
  EXPECT_TRUE(is_unchecked(judged(steady_row(1.5), {1, 2})));
  EXPECT_EQ(judged(steady_row(1.5), {2, 1}).verdict, Verdict::slower);
  EXPECT_EQ(judged(steady_row(0.9), {2, 1}).verdict, Verdict::unresolved);
  EXPECT_EQ(judged(steady_row(1), {2, 1}).verdict, Verdict::unresolved);
}

TEST(Judge, ARowThatMayHaveLostItsParallelismOnABusyHostIsNotChecked) {
  EXPECT_TRUE(is_unchecked(judged(steady_row(1), {2, 1})));
  EXPECT_FALSE(is_unchecked(judged(steady_row(1), {2, 2})));
  EXPECT_FALSE(is_unchecked(judged(steady_row(1), {1, 2})));
}

TEST(Judge, WhatOffsetsDoInEveryBlockHidesNoChange) {
  const auto time = [](std::size_t i) {
    return 1.1 * std::array{0.8, 1.2, 1.0, 1.0}.at(i % 4) + 0.01 * static_cast<double>(i % 3);
  };
  EXPECT_EQ(judged(row_with(12, time), {}, 60).verdict, Verdict::slower);
}

// In each block one layout is slow, and the others make up for it.
TEST(Judge, ItsIntervalHoldsOverBlocksOfLayouts) {
  stats::Random random(2);
  const auto noise = [&random](double scale) { return scale * (random.fraction() + random.fraction() - 1); };
  for (const auto& [of_blocks, of_offsets] : {std::pair(0.0, 0.0), {0.01, 0.0}, {0.0, 0.02}, {0.03, 0.2}}) {
    int misses = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::vector<Unit> units;
      double block = 0;
      for (int i = 0; i < 12 + trial % 4 * 12; ++i) {
        if (i % 4 == 0) block = noise(of_blocks);
        units.push_back({1, 1 + block + noise(0.02) + of_offsets * (i % 4 == 2 ? 3 : -1)});
      }
      misses += change_of_mean(units, 0.01).holds(0) ? 0 : 1;
    }
    EXPECT_LE(misses, 28) << of_blocks << " " << of_offsets;
  }
}

}  // namespace
}  // namespace benchrun::runner
