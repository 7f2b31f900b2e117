#pragma once

#include <array>
#include <vector>

#include "launch/launcher.hpp"
#include "protocol/messages.hpp"

namespace benchrun::runner {

struct Entrant {
  ForkRequest request;
  Environment environment;
  std::vector<Window> windows;
  std::size_t own_threads = 1;  // that the worker has, if the benchmark starts none
};

struct EntrantOutcome {
  ForkMeasurement measurement;  // has neither a summary nor a failure if the other side cut it short
  bool had_company = false;     // threads or children of the benchmark's own
};

// Runs one fork through its windows, with nothing beside it.
EntrantOutcome run_alone(Launcher& launcher, const Entrant& entrant);

// Warms up both, then lets them take strict turns, the first of them first, so that every slice follows one
// of the other side's. With `freeze`, the side that waits is stopped, background threads and all.
std::array<EntrantOutcome, 2> run_sliced(Launcher& launcher, const std::array<const Entrant*, 2>& entrants,
                                         bool freeze);

}  // namespace benchrun::runner
