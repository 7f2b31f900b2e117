// The fuzz targets, on the same few thousand inputs every time.
#include <gtest/gtest.h>

#include "mutation.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

void check_mutations(const Target& target, int rounds) {
  for (const std::string& seed : target.seeds)
    ASSERT_TRUE(target.check(seed)) << testing::PrintToString(seed);

  stats::Random random(1);
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string input = target.seeds[random.below(target.seeds.size())];
    for (auto changes = 1 + random.below(3); changes > 0; --changes) mutate(input, target.words, random);
    ASSERT_NO_THROW(accepted += target.check(input)) << testing::PrintToString(input);
  }
  // Otherwise the mutations test only one side of the parser.
  EXPECT_GT(accepted, rounds / 20);
  EXPECT_LT(accepted, rounds - rounds / 20);
}

TEST(Mutations, OfTimeValues) { check_mutations(time_values(), 20'000); }
TEST(Mutations, OfParameters) { check_mutations(parameters(), 5000); }
TEST(Mutations, OfForkMessages) { check_mutations(fork_messages(), 5000); }
TEST(Mutations, OfResultFiles) { check_mutations(result_files(), 3000); }
TEST(Mutations, OfLimitsFiles) { check_mutations(limits_files(), 5000); }

}  // namespace
}  // namespace benchrun::runner::fuzz
