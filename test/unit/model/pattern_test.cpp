#include "model/pattern.hpp"

#include <gtest/gtest.h>

#include <random>
#include <regex>

#include "base/error.hpp"

namespace benchrun::runner {
namespace {

bool matches(const std::string& pattern, std::string_view name) { return match_names(pattern, {name})[0]; }

TEST(Pattern, AFullNameSelectsOnlyItself) {
  EXPECT_EQ(match_names("S.sort", {"S.sort", "S.sortSmall"}), (std::vector{true, false}));
  EXPECT_EQ(match_names("sort", {"S.sort", "S.sortSmall", "S.find"}), (std::vector{true, true, false}));
}

TEST(Pattern, HasLookAheadBackReferencesAndAnyCase) {
  EXPECT_EQ(match_names("^(?!.*Small)S", {"S.sort", "S.sortSmall"}), (std::vector{true, false}));
  EXPECT_EQ(match_names(R"(/(\d+)/\1$)", {"a/8/8", "a/8/64"}), (std::vector{true, false}));
  EXPECT_TRUE(matches("(?i)SORT", "S.sort"));
  EXPECT_TRUE(matches("(?i)c++c", "CC"));
  EXPECT_THROW(matches("sort(", "a"), InputError);
}

TEST(Pattern, MeansWhatEcmascriptMeans) {
  const std::vector<std::string> parts{"a",       "b",
                                       "A",       "1",
                                       ".",       "*",
                                       "+",       "?",
                                       "{2}",     "{0,1}",
                                       "(",       "(?:",
                                       ")",       "|",
                                       "$",       "[ab]",
                                       "[^a]",    "[]",
                                       "[^]",     "[..]",
                                       "]",       "}",
                                       "\\d",     "\\w",
                                       "\\A",     "\\z",
                                       "\\Q",     "\\h",
                                       "\\v",     "\\.",
                                       "\\b",     "[\\A]",
                                       "\\x61",   "\\u0062",
                                       "[[:d:]]", "[:a:]",
                                       "[*+]",    "[[:alpha:]1]",
                                       "(?=a)",   "(?!b)"};
  std::mt19937 random(1);
  std::vector<std::string> names(40);
  for (std::string& name : names) {
    for (auto left = 1 + random() % 5; left > 0; --left) name += "aaabbA1.]z\nQ "[random() % 13];
  }
  int compared = 0;
  for (int round = 0; round < 6000; ++round) {
    std::string pattern = round % 2 == 0 ? "^" : "(?:)";
    for (auto left = 1 + random() % 6; left > 0; --left) pattern += parts[random() % parts.size()];
    std::regex reference;
    try {
      reference = pattern;
    } catch (const std::regex_error&) {
      continue;
    }
    ++compared;
    const std::vector<bool> selected = match_names(pattern, {names.begin(), names.end()});
    for (std::size_t i = 0; i < names.size(); ++i)
      ASSERT_EQ(selected[i], std::regex_search(names[i], reference)) << pattern << " in " << names[i];
  }
  EXPECT_GT(compared, 3000);
}

TEST(Pattern, BacktrackingEndsInAnAnswerOrARefusal) {
  const std::string name(60, 'a');
  EXPECT_FALSE(matches("(.*)*X", name));
  EXPECT_THROW(matches(R"((.*)*\d)", name), InputError);
  // Each of these names alone is cheap enough.
  const std::string longest(4096, 'a');
  EXPECT_THROW(match_names(R"(a.*\d)", std::vector<std::string_view>(100'000, longest)), InputError);
}

TEST(Pattern, LongNamesAndDeepGroupsNeedNoDeepStack) {
  EXPECT_TRUE(matches("^(a|b)*$", std::string(4096, 'a')));
  EXPECT_TRUE(matches(std::string(1000, '(') + "a" + std::string(1000, ')'), "ba"));
}

}  // namespace
}  // namespace benchrun::runner
