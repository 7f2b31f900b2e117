// The fuzz targets, on the same few thousand inputs every time.
#include <elf.h>
#include <gtest/gtest.h>

#include <cstring>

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
TEST(Mutations, OfGbenchFiles) { check_mutations(gbench_files(), 1000); }
TEST(Mutations, OfCommitDocuments) { check_mutations(commit_documents(), 1000); }
TEST(Mutations, OfExplanations) { check_mutations(explanations(), 1000); }
TEST(Mutations, OfPatterns) { check_mutations(patterns(), 5000); }
TEST(Mutations, OfProjectFiles) { check_mutations(project_files(), 2000); }
TEST(Mutations, OfCmakeReplies) { check_mutations(cmake_replies(), 1000); }
TEST(Mutations, OfTargetFiles) { check_mutations(target_files(), 3000); }
TEST(Mutations, OfLayoutFiles) { check_mutations(layout_files(), 1000); }
TEST(Mutations, OfFingerprintedFiles) { check_mutations(fingerprints(), 1000); }
TEST(Mutations, OfInstructions) { check_mutations(instructions(), 20'000); }
TEST(Mutations, OfCallgrindOutput) { check_mutations(callgrind_output(), 3000); }
TEST(Mutations, OfCommands) { check_mutations(commands(), 3000); }
TEST(Mutations, OfHyperfineFiles) { check_mutations(hyperfine_files(), 1000); }

// Random changes seldom hit the few bytes that hold a size or an offset.
TEST(Mutations, OfEachFieldOfAnElfFile) {
  const Target target = layout_files();
  const std::string& seed = target.seeds.front();
  for (std::size_t at = 0; at + 4 <= seed.size(); at += 4) {
    for (const char* value : {"\xff\xff\xff\xff", "\x01\x01\x01\x70"})
      EXPECT_NO_THROW(target.check(std::string(seed).replace(at, 4, value))) << "at byte " << at;
  }
}

TEST(Mutations, ASectionThatWrapsAroundIsNotTakenApart) {
  const Target target = fingerprints();
  const std::string& seed = target.seeds.front();
  Elf64_Ehdr header;
  std::memcpy(&header, seed.data(), sizeof header);
  for (std::size_t index = 1; index < header.e_shnum; ++index) {
    std::string input = seed;
    for (const std::size_t field : {offsetof(Elf64_Shdr, sh_addr), offsetof(Elf64_Shdr, sh_size)})
      input.replace(header.e_shoff + index * sizeof(Elf64_Shdr) + field, 8, 8, '\xff');
    EXPECT_FALSE(target.check(input)) << "section " << index;
  }
}

}  // namespace
}  // namespace benchrun::runner::fuzz
