#include "formats/limits_file.hpp"

#include <gtest/gtest.h>

#include <sstream>

#include "model/error.hpp"
#include "stats/random.hpp"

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

TEST(LimitsFile, AnyOtherTextIsReadOrRefusedByItsPlace) {
  stats::Random random(2);
  for (int round = 0; round < 20'000; ++round) {
    try {
      ASSERT_FALSE(parse_limits(awkward_text(random, 8), "file").empty());
    } catch (const InputError& error) {
      ASSERT_TRUE(std::string_view(error.what()).starts_with("file")) << error.what();
    }
  }
}

}  // namespace
}  // namespace benchrun::runner
