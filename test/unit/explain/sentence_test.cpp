#include "explain/functions.hpp"

#include <gtest/gtest.h>

namespace benchrun::runner::explain {
namespace {

// One function accounts for the whole change.
struct Case {
  explicit Case(double change)
      : evidence{.change = change, .sampled_change = change, .uses = {{1, 1 + change, true}}} {
    found.functions = {{.name = "parse", .change = change}};
  }

  Case& with(const char* name, double base, double candidate) {
    found.measures.push_back({name, "", base, candidate, base != candidate});
    return *this;
  }
  std::string text() const { return sentence_for(found, evidence); }
  bool says(const char* words) const { return text().find(words) != std::string::npos; }

  Explanation found;
  Evidence evidence;
};

constexpr const char* instructions = measure_name::instructions;

TEST(Sentence, InstructionsAreBlamedOnlyAsFarAsTheyGo) {
  EXPECT_EQ(Case(0.2).with(instructions, 100, 118).text(),
            "does 18% more instructions; most of the extra time is in parse");
  EXPECT_TRUE(Case(-0.5).with(instructions, 100, 55).says("does 45% fewer instructions;"));
  EXPECT_TRUE(Case(2).with(instructions, 100, 100).says("the same number of instructions takes longer"));
  EXPECT_TRUE(
      Case(2).with(instructions, 100, 110).says("10% more instructions, and on average they take longer"));
  EXPECT_TRUE(
      Case(0.5).with(instructions, 100, 80).says("20% fewer instructions, but on average they take longer"));
}

TEST(Sentence, WithoutATrustedCountItSaysNothingOfInstructions) {
  Case doubted(0.2);
  add_instructions(
      {InstructionCount{.per_operation = 9}, {.per_operation = 9, .warnings = {{"id", "another path"}}}},
      doubted.found, doubted.evidence);
  EXPECT_EQ(doubted.text(), "most of the extra time is in parse");
  EXPECT_EQ(doubted.found.missing.size(), 1U);
}

TEST(Sentence, AnotherPathUnderValgrindMattersOnlyIfTheCauseIsOnIt) {
  const InstructionCount count{
      .per_operation = 9, .functions = {{"plain()", 9}}, .warnings = {{"icount-other-path", ""}}};
  for (const std::string host : {"plain", "wide"}) {
    Case slower(1);
    slower.evidence.hosts = {host};
    add_instructions({count, count}, slower.found, slower.evidence);
    EXPECT_EQ(slower.says("the same number of instructions"), host == "plain");
  }
}

TEST(Sentence, InstructionsAreNotLaidToAFunctionThatHasNoMore) {
  Case apart(0.2);
  add_instructions({InstructionCount{.per_operation = 100, .functions = {{"parse(int)", 100}}},
                    {.per_operation = 120, .functions = {{"parse(int)", 100}, {"check()", 20}}}},
                   apart.found, apart.evidence);
  EXPECT_EQ(apart.text(), "does 20% more instructions, mostly in check; most of the extra time is in parse");
}

TEST(Sentence, AllocationsAreBlamedOnlyIfTheTimeIsInTheAllocator) {
  Case more = Case(0.2).with(instructions, 100, 120).with(measure_name::allocations, 1, 2);
  EXPECT_FALSE(more.says("allocation"));
  more.evidence.uses.allocating = {0.1, 0.25, true};
  EXPECT_TRUE(more.says("makes 1 more allocation per operation;"));
}

TEST(Sentence, TheKernelComesBeforeInstructionsWhichDoNotCountIt) {
  Case faults = Case(1).with(instructions, 100, 100).with(measure_name::faults, 0, 64);
  faults.evidence.uses.kernel = {0, 0.9, true};
  EXPECT_TRUE(faults.says("spends more time in the kernel, with 64 more page faults per operation;"));
}

TEST(Sentence, InstructionsAreNotCalledSlowerWhereTheKernelMayHaveTheTime) {
  for (const double counted : {100, 110}) {
    Case call = Case(1).with(instructions, 100, counted);
    call.evidence.uses.kernel = {0, 0.4, true};
    EXPECT_EQ(call.text(), "spends more time in the kernel; most of the extra time is in parse");
    call.evidence.uses.kernel = {0, 0.8, false};
    EXPECT_EQ(call.text(), "most of the extra time is in parse");
    call.evidence.uses.kernel = {0, 0.1, true};
    EXPECT_TRUE(call.says("look at memory access"));
  }
  Case work = Case(1).with(instructions, 100, 160);
  work.evidence.uses.kernel = {0, 0.4, true};
  EXPECT_TRUE(work.says("does 60% more instructions"));
}

TEST(Sentence, TimeThatNoSampleShowsIsNotLaidToInstructions) {
  Case unseen = Case(1).with(instructions, 100, 100);
  unseen.evidence.uses.cpu = {1, 1.01, false};
  unseen.found.functions.clear();
  EXPECT_EQ(unseen.text(), "takes longer for a reason that the samples do not show");
  unseen.evidence.uses.waiting = {0, 0.99, true};
  EXPECT_TRUE(unseen.says("spends more time waiting"));
  unseen.evidence.unsampled_cpu = 0.9;
  EXPECT_TRUE(unseen.says("not sampled"));
  unseen.evidence.sampled_change = 0.01;
  EXPECT_EQ(unseen.text(), "the difference in time did not show under the profiler");
}

TEST(Sentence, AFunctionThatAccountsForItOutweighsANoisyTotal) {
  Case pool = Case(0.1).with(instructions, 100, 110);
  pool.evidence.uses.cpu = {1, 1.02, false};
  pool.evidence.uses.waiting = {0, 0.08, true};
  EXPECT_TRUE(pool.says("does 10% more instructions"));
}

TEST(Sentence, AChangeOfACountAloneClaimsNoTime) {
  EXPECT_EQ(Case(0).with(measure_name::allocations, 0, 3).text(),
            "makes 3 more allocations per operation; its time did not change measurably");
}

}  // namespace
}  // namespace benchrun::runner::explain
