#include "formats/formats.hpp"

#include <gtest/gtest.h>

#include <sstream>

#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

std::string awkward_text(stats::Random& random, std::size_t least) {
  constexpr std::string_view alphabet = "ax1 \t\n\"\\#=<>@.";
  std::string text(least + random.below(6), ' ');
  for (char& c : text) c = alphabet[random.below(alphabet.size())];
  return text;
}

TEST(LimitsFile, WhatIsWrittenReadsBack) {
  stats::Random random(1);
  for (int round = 0; round < 3000; ++round) {
    const Limit limit{.pattern = awkward_text(random, 1),
                      .params = {{awkward_text(random, 1), awkward_text(random, 0)}},
                      .threads = 2,
                      .metric = awkward_text(random, 0),
                      .is_upper = round % 2 == 0,
                      .bound = 1.25e-3,
                      .unit = round % 3 == 0 ? "#/op" : "ops/s"};
    std::ostringstream text;
    write_limits(text, {limit});
    const Limit read = parse_limits(text.str(), "f").at(0);
    const auto parts = [](const Limit& l) {
      return std::tie(l.pattern, l.params, l.threads, l.metric, l.is_upper, l.bound, l.unit);
    };
    ASSERT_TRUE(parts(read) == parts(limit)) << text.str();
  }
}

TEST(LimitsFile, NamesAndUnitsThatLookLikeSyntaxAreWrittenSoThatTheyAreNot) {
  std::ostringstream text;
  write_limits(text, {{.pattern = "a\u00a0\u00b5\xff", .params = {{"@mode", "fast"}}, .unit = "a#\nb"}});
  EXPECT_TRUE(text.str().ends_with("\n\"a\\xc2\\xa0\u00b5\\xff\" \"@mode\"=fast <= 0 \"a#\\x0ab\"\n"))
      << text.str();
  const Limit read = parse_limits(text.str(), "f").at(0);
  EXPECT_EQ(read.pattern, "a\u00a0\u00b5\xff");
  EXPECT_EQ(read.params, (NamedValues{{"@mode", "fast"}}));
  EXPECT_EQ(read.unit, "a#\nb");
}

}  // namespace
}  // namespace benchrun::runner
