#include "worker/pacer.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace benchrun::runner {
namespace {

std::vector<std::uint64_t> batches(Pacer pacer, const Window& window, std::int64_t call_ns) {
  std::vector<std::uint64_t> sizes;
  std::int64_t elapsed = 0;
  for (pacer.begin(window); pacer.batch_calls() != 0;) {
    sizes.push_back(pacer.batch_calls());
    const std::int64_t took = call_ns * static_cast<std::int64_t>(sizes.back());
    pacer.end_batch(sizes.back(), took, elapsed += took, false);
  }
  return sizes;
}

TEST(Pacer, GrowsCautiouslyToHalfAMillisecondAndEndsOnTime) {
  for (const std::int64_t call_ns : {1, 7, 1'000, 33'333, 3'000'000, 900'000'000}) {
    const auto sizes = batches({0, 0}, {.duration_ns = 50'000'000}, call_ns);
    std::uint64_t previous = 0;
    for (const std::uint64_t size : sizes) {
      EXPECT_LE(size, std::max<std::uint64_t>(1, 8 * previous));
      EXPECT_TRUE(size == 1 || size * call_ns <= 500'000);
      previous = size;
    }
    const std::int64_t total =
        call_ns * static_cast<std::int64_t>(std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0}));
    EXPECT_GE(total, 50'000'000);
    EXPECT_LE(total, 50'000'000 + call_ns);
    EXPECT_LT(sizes.size(), 120U);
  }
}

TEST(Pacer, AFixedCountIsOneBatchUnlessTheBenchmarkLimitsIt) {
  EXPECT_EQ(batches({0, 0}, {.calls = 5000}, 10), std::vector<std::uint64_t>{5000});
  EXPECT_EQ(batches({2, 0}, {.calls = 5}, 10), (std::vector<std::uint64_t>{2, 2, 1}));
  EXPECT_EQ(batches({0, 100}, {.calls = 25}, 10), (std::vector<std::uint64_t>{1, 8, 10, 6}));
}

TEST(Pacer, ASampleIsNeverCutShort) {
  EXPECT_EQ(batches({2, 0}, {.duration_ns = 35, .calls_per_sample = 3}, 10),
            (std::vector<std::uint64_t>{2, 1, 2, 1}));
}

TEST(Pacer, NoTimeStillMakesOneCall) { EXPECT_EQ(batches({0, 0}, {}, 10), std::vector<std::uint64_t>{1}); }

}  // namespace
}  // namespace benchrun::runner
