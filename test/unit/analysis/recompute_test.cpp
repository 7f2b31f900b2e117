#include "analysis/scores.hpp"

#include <gtest/gtest.h>

namespace benchrun::runner {
namespace {

TEST(RecomputePrimary, TrustsRawDataOverTheFileAndLeavesSecondariesAlone) {
  Result result{.primary = {.raw = {{1, 2, 3}}, .score = 99}};
  result.secondary["events"] = {.raw = {{1, 2, 3}}, .score = 6, .count = 3};
  recompute_primary(result);
  EXPECT_EQ(result.primary.score, 2);
  EXPECT_EQ(result.primary.count, 3U);
  EXPECT_EQ(result.secondary["events"].score, 6);
}

TEST(RecomputePrimary, KeepsTheFiguresOfAFileWithoutRawData) {
  Result result{.primary = {.score = 99, .error = 4}};
  result.primary.raw.resize(2);
  recompute_primary(result);
  EXPECT_EQ(result.primary.score, 99);
  EXPECT_EQ(result.primary.error, 4);
}

TEST(RecomputePrimary, DoesNotMistakeIterationMeansForSamples) {
  Result result{.id = {.mode = Mode::sample}, .primary = {.raw = {{1, 2, 3}}, .score = 1.9}};
  recompute_primary(result);
  EXPECT_EQ(result.primary.score, 1.9);
}

}  // namespace
}  // namespace benchrun::runner
