#include "explain/functions.hpp"

#include <gtest/gtest.h>

#include "binary/code_file.hpp"
#include "explain/explain.hpp"
#include "profiles.hpp"

namespace benchrun::runner::explain {
namespace {

using Names = std::vector<std::string>;

Names names_of(const std::vector<FunctionChange>& functions) {
  Names names;
  for (const FunctionChange& function : functions) names.push_back(function.name);
  return names;
}

TEST(Functions, FivePercentInAHalfIsFoundAndTheOtherHalfIsNot) {
  int right = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto found =
        changed_functions(sampled({{"main;a", 0.5, 0.55}, {"main;b", 0.5, 0.5}}, seed), 1, 100);
    right += names_of(found) == Names{"a"} && std::abs(found[0].new_ns - found[0].base_ns - 5) < 2 ? 1 : 0;
  }
  EXPECT_GE(right, 18);
}

TEST(Functions, NoiseAloneSeldomListsAnyOfMany) {
  std::vector<TrueCost> costs;
  costs.reserve(25);
  for (int i = 0; i < 25; ++i) costs.push_back({"f" + std::to_string(i), 0.04, 0.04});
  for (const std::size_t pairs : {2, 12}) {
    int alarms = 0;
    for (unsigned seed = 0; seed < 40; ++seed)
      alarms += changed_functions(sampled(costs, seed, pairs), 1, 1).empty() ? 0 : 1;
    EXPECT_LE(alarms, 2);
  }
}

TEST(Functions, TheOrderFollowsTheVerdict) {
  const Profile profile = sampled({{"a", 0.3, 0.6}, {"b", 0.5, 0.1}, {"c", 0.2, 0.35}});
  EXPECT_EQ(names_of(changed_functions(profile, 1, 1)), (Names{"a", "c", "b"}));
  EXPECT_EQ(names_of(changed_functions(profile, -1, 1)), (Names{"b", "c", "a"}));
}

TEST(Functions, TimeInTheSystemCountsForItsCaller) {
  const Profile profile = sampled({{"main;load", 0.5, 0.5},
                                   {"main;load;@malloc;@sbrk;[kernel]", 0, 0.3},
                                   {"main;@qsort;order", 0.5, 0.6}});
  const auto found = changed_functions(profile, 1, 1);
  ASSERT_EQ(names_of(found), (Names{"load", "order"}));
  EXPECT_EQ(found[0].callee, "malloc");
  EXPECT_EQ(found[1].caller, "main");
  const TimeUses uses = time_uses(profile);
  EXPECT_TRUE(uses.kernel.is_clear && uses.allocating.is_clear && !uses.copying.is_clear);
  EXPECT_NEAR(uses.cpu.change(), 0.4, 1e-9);
}

TEST(Functions, TimeThatOnlyChangedItsNameHidesNothing) {
  const std::vector<std::vector<TrueCost>> moves{{{"main;old", 0.7, 0}, {"main;renamed", 0, 0.7}},
                                                 {{"main;helper", 0.6, 0}, {"main", 0.1, 0.7}},
                                                 {{"main;helper", 0, 0.6}, {"main", 0.7, 0.1}},
                                                 {{"main;~helper", 0.7, 0}, {"main;helper", 0, 0.7}}};
  for (std::vector<TrueCost> costs : moves) {
    costs.push_back({"main;culprit", 0.3, 0.4});
    EXPECT_EQ(names_of(changed_functions(sampled(costs), 1, 1)), Names{"culprit"}) << costs[0].stack;
  }
}

TEST(Functions, ThoseOfOneSideSaySo) {
  const auto first = [](const std::vector<TrueCost>& costs) {
    return changed_functions(sampled(costs), 1, 1).at(0);
  };
  EXPECT_EQ(first({{"main", 1, 1}, {"main;check", 0, 0.2}}).note, "not seen in the base");
  EXPECT_EQ(first({{"main", 0.8, 0.8}, {"main;check", 0.2, 0}}).note, "seen in the base only");
  const FunctionChange replaced = first({{"main", 0.5, 0.5}, {"main;fast", 0.5, 0}, {"main;slow", 0, 2.5}});
  EXPECT_EQ(replaced.name + " " + replaced.note, "slow in place of fast");
  EXPECT_NEAR(replaced.change, 2, 0.05);
}

TEST(Functions, TheLineIsTheOneThatGrewAndNotTheHottest) {
  Profile profile = sampled({{"f", 0.9, 0}, {"f", 0, 0.9}, {"f", 0.1, 0.3}});
  const std::vector<std::pair<int, std::string>> lines{{10, "hot"}, {15, "hot"}, {17, "grew"}};
  for (std::size_t i = 0; i < lines.size(); ++i)
    std::tie(profile.calls[i].line, profile.calls[i].line_key) = lines[i];
  EXPECT_EQ(changed_functions(profile, 1, 1).at(0).line, 17);
}

TEST(Functions, WhatWasEditedComesFirstIfItHasAFairShare) {
  Profile profile =
      sampled({{"victim", 0.4, 0.8}, {"edited", 0.3, 0.45}, {"edited", 0, 0.05}, {"slight", 0.3, 0.36}});
  for (std::size_t i = 1; i < profile.calls.size(); ++i) {
    profile.calls[i].is_changed = true;
    profile.calls[i].line_key = std::to_string(profile.calls[i].line = static_cast<int>(i));
  }
  EXPECT_EQ(changed_functions(profile, 1, 1).at(0).line, 1);
  profile.calls[2].is_edited = true;
  const auto found = changed_functions(profile, 1, 1);
  EXPECT_EQ(names_of(found), (Names{"edited", "victim", "slight"}));
  EXPECT_EQ(found[0].line, 2);
}

TEST(Functions, WaitingIsTheTimeThatWasNotSampled) {
  Profile profile = sampled({{"main", 0.4, 0.4}});
  for (SampledPair& pair : profile.pairs) pair.new_time = 1.5 + 0.01 * static_cast<double>(pair.layout);
  EXPECT_FALSE(time_uses(profile).waiting.is_clear);
  for (SampledPair& pair : profile.pairs) pair.waited = true;
  const Difference waiting = time_uses(profile).waiting;
  EXPECT_TRUE(waiting.is_clear);
  EXPECT_NEAR(waiting.base, 0.6, 1e-9);
  EXPECT_NEAR(waiting.change(), 0.515, 0.01);
}

TEST(Functions, AFlameGraphHasCallersFirstWithTheirCalleesTime) {
  const auto nodes =
      call_nodes(sampled({{"main;a;b", 0.5, 1}, {"main;c", 0.5, 0.5}, {"main;tiny", 0, 0.0005}}), 100);
  std::string outline;
  for (const CallNode& node : nodes) outline += std::to_string(node.depth) + node.name;
  EXPECT_EQ(outline, "0main1a2b1c");
  EXPECT_NEAR(nodes[0].new_ns, 150, 0.1);
  EXPECT_EQ(nodes[1].new_ns, nodes[2].new_ns);
}

TEST(Names, AreTheSameWhateverTheSignatureOrCopy) {
  for (const auto& [given, plain] : std::vector<std::pair<std::string, std::string>>{
           {"bool json::(anonymous namespace)::Parser<char>::next<int>(int) const", "json::Parser::next"},
           {"inflate_fast.constprop.0.isra.0", "inflate_fast"},
           {"operator new(unsigned long)", "operator new"},
           {"Less::operator()(A const&, A const&) const", "Less::operator()"},
           {"std::ostream& operator<< <char>(std::ostream&, A<char>)", "operator<<"},
           {"A::operator->() const &", "A::operator->"},
           {"run(int)::{lambda(int)#1}::operator()(int) const", "run::{lambda#1}::operator()"},
           {"name[abi:cxx11](int)", "name"},
           {"my_operator(int)", "my_operator"},
           {"[libz.so.1]", "[libz.so.1]"}})
    EXPECT_EQ(plain_name(given), plain);
  EXPECT_EQ(public_name("__memmove_avx512_unaligned_erms"), "memcpy");
  EXPECT_EQ(public_name("__GI___libc_malloc"), "malloc");
}

TEST(Names, AnInlinedFunctionGetsItsScopeWhereThatIsCertain) {
  const auto call = [](const char* name, bool inlined) {
    return Call{.name = name, .inlined = inlined, .file = "a.cpp"};
  };
  std::vector calls{call("mix", true), call("next", true), call("hash::mix", false), call("A::next", false),
                    call("B::next", false)};
  Profile profile{.calls = calls};
  mark_changed(profile, {});
  calls = profile.calls;
  EXPECT_EQ(calls[0].name + " " + calls[1].name, "hash::mix next");
}

TEST(Counts, MoveOnlyIfAllPairsAgreeAndNotByStrayEvents) {
  const auto moved = [](const std::vector<CountedPair>& pairs) {
    return counted_change("", "", pairs, 0.05)->moved;
  };
  EXPECT_TRUE(moved({{{0, 2}, {2, 2}}}));
  EXPECT_TRUE(moved({{{0, 100}, {1e5, 1e5}}}));
  EXPECT_FALSE(moved({{{0, 3}, {1e5, 1e5}}}));
  EXPECT_FALSE(moved({{{0, 100}, {1e5, 1e5}}, {{0, 0}, {1e5, 1e5}}}));
  EXPECT_FALSE(moved({{{100, 200}, {100, 200}}}));
  EXPECT_FALSE(counted_change("", "", {}, 0));
}

TEST(Order, EachSlowerBenchmarkComesBeforeAnothersSecondSize) {
  const auto row = [](const char* name, Verdict verdict, double change) {
    return Comparison{.id = {name}, .verdict = verdict, .change = change};
  };
  EXPECT_EQ(explaining_order({row("a/1", Verdict::slower, 0.9), row("a/2", Verdict::slower, 0.8),
                              row("b", Verdict::slower, 0.1), row("c", Verdict::faster, -0.1),
                              row("d", Verdict::faster, -0.5), row("e", Verdict::same, 0)}),
            (std::vector<std::size_t>{0, 2, 1, 4, 3}));
}

}  // namespace
}  // namespace benchrun::runner::explain
