#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

enum class TimeUnit { ns, us, ms, s, min, hr, day };

std::int64_t nanoseconds_in(TimeUnit unit);
std::string_view name_of(TimeUnit unit);
// Accepts exactly the names that name_of() gives.
std::optional<TimeUnit> time_unit_named(std::string_view name);
// Accepts what people type: any letter case, "µs", "sec", "m", "hours".
std::optional<TimeUnit> time_unit_spelt(std::string_view text);

// A length of time that remembers the unit it was written in.
struct TimeSpan {
  std::int64_t ns = 0;
  TimeUnit unit = TimeUnit::ms;

  bool operator==(const TimeSpan& other) const { return ns == other.ns; }
};

inline TimeSpan time_span(std::int64_t amount, TimeUnit unit) {
  return {amount * nanoseconds_in(unit), unit};
}

// A whole number and a unit, such as "1500 ms"; the unit is finer than the written one only if it must be.
std::string to_text(TimeSpan span);

}  // namespace benchrun::runner
