#include "stats/histogram.hpp"

#include <gtest/gtest.h>

#include "stats/sample.hpp"

namespace benchrun::runner::stats {
namespace {

TEST(Histogram, IsExactBelow1024AndLowByUnder1In512Above) {
  Random random(1);
  for (int i = 0; i < 3000; ++i) {
    const std::uint64_t value = i < 1100 ? i : random.next() >> random.below(64);
    Histogram histogram;
    histogram.record(value);
    const auto bins = histogram.bins();
    ASSERT_EQ(bins.size(), 1U);
    const auto kept = static_cast<std::uint64_t>(bins[0].first);
    ASSERT_LE(kept, value);
    ASSERT_LE(value - kept, value < 1024 ? 0 : value / 512);
  }
}

TEST(Histogram, SizeDependsOnTheRangeAndNoCountIsLost) {
  Random random(2);
  Histogram first;
  Histogram second;
  for (int i = 0; i < 200'000; ++i) (i % 2 == 0 ? first : second).record(4096 + random.below(4096));
  first.add(second);
  std::uint64_t total = 0;
  for (const auto& [value, count] : first.bins()) total += count;
  EXPECT_EQ(total, 200'000U);
  EXPECT_EQ(first.bins().size(), 512U);
  first.clear();
  EXPECT_TRUE(first.bins().empty());
}

}  // namespace
}  // namespace benchrun::runner::stats
