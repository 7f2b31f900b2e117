#include "plan/plan.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/error.hpp"

namespace benchrun::runner {
namespace {

// For each run, the place of its baseline; "?" where none fits, and "-" where none was asked for.
std::string places(const std::vector<RunId>& ids, const std::string& pattern) {
  std::string text;
  for (const std::optional<Ratio>& ratio : choose_baselines(ids, pattern)) {
    text += !ratio ? "-"
            : !ratio->baseline
                ? "?"
                : std::to_string(std::find(ids.begin(), ids.end(), *ratio->baseline) - ids.begin());
  }
  return text;
}

TEST(Baselines, MatchParametersModeAndThreads) {
  const NamedValues small{{"size", "1"}};
  const NamedValues large{{"size", "9"}};
  EXPECT_EQ(places({{"M.std", small},
                    {"M.std", large},
                    {"M.std_fast", large},
                    {"M.flat", {{"load", "0.5"}, {"size", "1"}}},
                    {"M.flat", small, Mode::thrpt},
                    {"M.flat", small, Mode::avgt, 2},
                    {"M.bare"}},
                   "std"),
            "0110???");
}

TEST(Baselines, MatchArgumentsByNameOrElseByPosition) {
  EXPECT_EQ(places({{"Std/8"}, {"Std/64"}, {"StdFast/n:64"}, {"Flat/8"}, {"Flat/512"}}, "Std"), "0110?");
  EXPECT_EQ(places({{"Std/8"}, {"Std/64"}, {"Flat/64"}}, "Std/8"), "000");
}

TEST(Baselines, OfSeveralTheNearestInNameCounts) {
  EXPECT_EQ(
      places({{"BM_FindStd/8"}, {"BM_AddStd/8"}, {"BM_AddFlat/8"}, {"BM_FindFlat/8"}, {"BM_Walk/8"}}, "Std"),
      "0110?");
}

TEST(Baselines, MayBeTheValueOfAParameter) {
  const auto run = [](const char* name, const char* map, int threads = 1) {
    return RunId{name, {{"map", map}}, Mode::avgt, threads};
  };
  EXPECT_EQ(places({run("a", "flat"), run("a", "std"), run("b", "std"), run("b", "flat"), {"c"}}, "map=std"),
            "1122-");
  EXPECT_EQ(places({run("a", "flat"), run("a", "std"), run("a", "std", 4), run("a", "flat", 4)}, "threads=1"),
            "0110");
}

TEST(Baselines, ThatGiveNoRatioAreRefused) {
  EXPECT_THROW(places({{"a"}, {"b"}}, "c"), InputError);
  EXPECT_THROW(places({{"a"}, {"b"}}, "."), InputError);
  EXPECT_THROW(places({{"a/1"}, {"b/2"}}, "a"), InputError);
}

}  // namespace
}  // namespace benchrun::runner
