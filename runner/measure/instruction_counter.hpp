#pragma once

#include "measure/host.hpp"

// Counts the instructions of a run's timed calls, in forks that run under Valgrind and give no score.
namespace benchrun::runner {

struct CountChoices {
  bool repeat = true;  // more forks show whether the count is exact
};

// Both throw Interrupted, or whatever the launcher's on_tick throws.
InstructionCount count_instructions(Host& host, const Run& run);
// Over the same calls on both sides, since calls may differ from each other.
std::array<InstructionCount, 2> count_sides(Host& host, const Run& base, const Run& candidate,
                                            const CountChoices& choices = {});

}  // namespace benchrun::runner
