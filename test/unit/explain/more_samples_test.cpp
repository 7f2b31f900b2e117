#include "explain/functions.hpp"

#include <gtest/gtest.h>

#include "profiles.hpp"

namespace benchrun::runner::explain {
namespace {

TEST(MoreSamples, AreNeededUntilAFunctionStandsOut) {
  EXPECT_TRUE(needs_more_samples(sampled({{"a", 0.5, 0.5}, {"b", 0.5, 0.5}}), 0.2, 1, 1));
  EXPECT_FALSE(needs_more_samples(sampled({{"a", 0.5, 0.7}, {"b", 0.5, 0.5}}), 0.2, 1, 1));
}

TEST(MoreSamples, AreNoUseWithoutAChangeInTimeOrWhereTheBenchmarkWaits) {
  Profile profile = sampled({{"a", 0.5, 0.5}, {"b", 0.5, 0.5}});
  EXPECT_FALSE(needs_more_samples(profile, 0, 1, 1));
  profile.pairs.front().waited = true;
  EXPECT_FALSE(needs_more_samples(profile, 0.2, 1, 1));
}

TEST(MoreSamples, AreNeededWhileTheKernelsPartIsInDoubt) {
  Profile profile = sampled({{"a", 0.5, 0.6}, {"b;[kernel]", 0, 0.1}, {"c", 0.5, 0.5}});
  EXPECT_FALSE(needs_more_samples(profile, 0.2, 1, 1));

  // The same time in the kernel, but all of it in two of the pairs.
  for (SampledStack& stack : profile.stacks) {
    if (profile.calls[stack.calls.back()].origin == Origin::kernel) stack.pair %= 2;
  }
  ASSERT_FALSE(changed_functions(profile, 1, 1).empty());
  EXPECT_TRUE(needs_more_samples(profile, 0.2, 1, 1));
}

}  // namespace
}  // namespace benchrun::runner::explain
