#include "base/time.hpp"

#include <array>

#include "base/text.hpp"

namespace benchrun::runner {
namespace {

struct UnitFacts {
  std::string_view name;
  std::int64_t ns;
};

constexpr std::int64_t second = 1'000'000'000;
constexpr std::array<UnitFacts, 7> units{{{"ns", 1},
                                          {"us", 1'000},
                                          {"ms", 1'000'000},
                                          {"s", second},
                                          {"min", 60 * second},
                                          {"hr", 3'600 * second},
                                          {"day", 86'400 * second}}};

}  // namespace

std::int64_t nanoseconds_in(TimeUnit unit) { return units.at(static_cast<std::size_t>(unit)).ns; }

std::string_view name_of(TimeUnit unit) { return units.at(static_cast<std::size_t>(unit)).name; }

std::optional<TimeUnit> time_unit_named(std::string_view name) {
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i].name == name) return static_cast<TimeUnit>(i);
  }
  return std::nullopt;
}

std::optional<TimeUnit> time_unit_spelt(std::string_view text) {
  // The micro sign and the Greek letter look alike, and keyboards differ in which they give.
  constexpr std::array<std::string_view, units.size()> spellings{
      " ns nsec nanosecond nanoseconds ",
      " us usec \u00b5s \u03bcs microsecond microseconds ",
      " ms msec millisecond milliseconds ",
      " s sec secs second seconds ",
      " m min mins minute minutes ",
      " h hr hrs hour hours ",
      " d day days "};
  if (text.find(' ') != std::string_view::npos) return std::nullopt;
  const std::string word = " " + lower_case(text) + " ";
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    if (spellings[i].find(word) != std::string_view::npos) return static_cast<TimeUnit>(i);
  }
  return std::nullopt;
}

std::string to_text(TimeSpan span) {
  auto index = static_cast<std::size_t>(span.unit);
  while (span.ns % units.at(index).ns != 0) --index;
  return std::to_string(span.ns / units[index].ns) + " " + std::string(units[index].name);
}

}  // namespace benchrun::runner
