#include "profilers/kinds.hpp"

namespace benchrun::runner {

ProfilerKind pauses_kind() {
  constexpr auto number = ProfilerOption::Type::number;
  return {
      .name = "pauses",
      .summary = "Stalls of the machine, seen by a thread that wakes late",
      .output =
          "  pauses        ms  all stalls together\n"
          "  pauses.count  #   how many there were\n"
          "  pauses.max    ms  the longest",
      .options = {{"period", "500", "Microseconds that the ticker sleeps", number, 10, 100'000},
                  {"threshold", "1000", "Microseconds of lateness that make a stall", number, 1, 60'000'000}},
      .open = open_as<PlainProfiler>};
}

}  // namespace benchrun::runner
