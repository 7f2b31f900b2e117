#include "options/option_table.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

using Words = std::vector<std::string>;

std::string random_text(stats::Random& random, std::string_view alphabet) {
  std::string text(random.below(8), ' ');
  for (char& c : text) c = alphabet[random.below(alphabet.size())];
  return text;
}

TEST(Values, Times) {
  for (const auto& [typed, shown] : NamedValues{{"200ms", "200 ms"},
                                                {"1 s", "1 s"},
                                                {"10SEC", "10 s"},
                                                {"10m", "10 min"},
                                                {"2hr", "2 hr"},
                                                {"1day", "1 day"},
                                                {"5", "5 s"},
                                                {"1000ms", "1000 ms"},
                                                {"1.5s", "1500 ms"},
                                                {".5\u00b5s", "500 ns"},
                                                {"3 \u03bcs", "3 us"},
                                                {"0", "0 s"}}) {
    EXPECT_EQ(to_text(parse_time(typed)), shown);
  }
  for (const char* typed : {"", "s", "-1s", "1m30s", "nan", "inf", "1e99", "0.4ns", "1,5s", "1 ns nsec"}) {
    EXPECT_THROW(parse_time(typed), InputError) << typed;
  }
}

TEST(Values, Lists) {
  EXPECT_EQ(parse_modes("t,AverageTime,sa,thrpt"), (std::vector{Mode::thrpt, Mode::avgt, Mode::sample}));
  EXPECT_EQ(parse_cpus("5,0-2,1"), (std::vector{5, 0, 1, 2}));
  EXPECT_EQ(parse_param_values("a,,b\\,c,,"), (Words{"a", "", "b,c"}));
  EXPECT_EQ(parse_param_values(""), Words{""});
  EXPECT_EQ(parse_command("gdb  -ex 'b main' \"a\\\"b\" c\\ d ''"),
            (Words{"gdb", "-ex", "b main", "a\"b", "c d", ""}));
  EXPECT_THROW(parse_command("gdb 'open"), InputError);
}

TEST(Values, QuotedWordsReadBackAsTheyWere) {
  stats::Random random(1);
  for (int round = 0; round < 5000; ++round) {
    const Words words{random_text(random, "a '\"\\$*"), random_text(random, "b '\"\\;")};
    ASSERT_EQ(parse_command(shell_quoted(words[0]) + " " + shell_quoted(words[1])), words);
  }
}

TEST(Values, EveryOptionTakesOrRefusesAnyText) {
  stats::Random random(2);
  for (const OptionGroup& group : option_groups()) {
    for (const OptionSpec& spec : group.options) {
      for (int round = 0; round < 300; ++round) {
        OptionValues options;
        try {
          spec.apply(options, random_text(random, "0199999-,./=\\e ms%\xff"));
        } catch (const InputError& error) {
          ASSERT_TRUE(std::string_view(error.what()).starts_with("expected "))
              << spec.name << ": " << error.what();
        }
      }
    }
  }
}

}  // namespace
}  // namespace benchrun::runner
