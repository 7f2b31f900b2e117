#include <cmath>
#include <cstdlib>

#include "base/text.hpp"
#include "options/option_table.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

bool check_time(std::string_view text) {
  const auto span = unless_refused("expected ", [&] { return parse_time(text); });
  if (!span) return false;
  require(span->ns >= 0 && span->ns <= time_span(10'000, TimeUnit::day).ns, "a time is in range");
  require(parse_time(to_text(*span)) == *span, "a time reads back as it is shown");
  require(parse_time(" " + lower_case(text) + "\r\n") == *span, "case and blanks make no difference");

  const long double typed = std::strtold(std::string(text).c_str(), nullptr) * nanoseconds_in(span->unit);
  require(std::abs(typed - span->ns) <= 0.5 + typed * 1e-15, "the C library reads the same number");
  require((typed == 0) == (span->ns == 0), "only zero is zero, which has a meaning of its own");
  return true;
}

}  // namespace

Target time_values() {
  return {"time",
          check_time,
          {"200ms", "1.5 s", "10\u00b5s", "2HR", "5", ".5us", "1e3 nanoseconds", "10000 days", "0", "3min"},
          {"0", "9", ".", "e", "e-9", "e308", "-", "+", "0x", "inf", "nan", " ", "ns", "\u03bcs", "m", "day",
           "9007199254740993"}};
}

}  // namespace benchrun::runner::fuzz
