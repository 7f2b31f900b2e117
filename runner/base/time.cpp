#include "base/time.hpp"

#include "base/text.hpp"

namespace benchrun::runner {
namespace {

struct UnitFacts {
  std::string_view name;
  std::int64_t ns;
  std::string_view spellings;
};

constexpr std::int64_t second = 1'000'000'000;
// The micro sign and the Greek letter look alike, and keyboards differ in which they give.
constexpr std::array<UnitFacts, 7> units{{{"ns", 1, " ns nsec nanosecond nanoseconds "},
                                          {"us", 1'000, " us usec \u00b5s \u03bcs microsecond microseconds "},
                                          {"ms", 1'000'000, " ms msec millisecond milliseconds "},
                                          {"s", second, " s sec secs second seconds "},
                                          {"min", 60 * second, " m min mins minute minutes "},
                                          {"hr", 3'600 * second, " h hr hrs hour hours "},
                                          {"day", 86'400 * second, " d day days "}}};

}  // namespace

std::int64_t nanoseconds_in(TimeUnit unit) { return units.at(static_cast<std::size_t>(unit)).ns; }

std::string_view name_of(TimeUnit unit) { return units.at(static_cast<std::size_t>(unit)).name; }

std::optional<TimeUnit> time_unit_named(std::string_view name) {
  const std::optional<TimeUnit> unit = time_unit_spelt(name);
  return unit && name_of(*unit) == name ? unit : std::nullopt;
}

std::optional<TimeUnit> time_unit_spelt(std::string_view text) {
  if (text.find(' ') != std::string_view::npos) return std::nullopt;
  const std::string word = " " + lower_case(text) + " ";
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i].spellings.find(word) != std::string_view::npos) return static_cast<TimeUnit>(i);
  }
  return std::nullopt;
}

std::string to_text(TimeSpan span) {
  auto index = static_cast<std::size_t>(span.unit);
  while (span.ns % units.at(index).ns != 0) --index;
  return std::to_string(span.ns / units[index].ns) + " " + std::string(units[index].name);
}

}  // namespace benchrun::runner
