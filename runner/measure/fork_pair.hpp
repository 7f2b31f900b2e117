#pragma once

#include <array>
#include <vector>

#include "launch/launcher.hpp"
#include "protocol/messages.hpp"

namespace benchrun::runner {

class SharedSetup;

struct SideRequest {
  ForkRequest request;
  Environment environment;
  std::vector<Window> windows;
  std::size_t own_threads = 1;  // that the worker has, if the benchmark starts none
  // Of the last so many windows, only as many are run as it takes to live this long.
  std::size_t optional_windows = 0;
  double life_ns = 0;
  SharedSetup* setup = nullptr;  // if the fork is to be a copy
};

struct SideOutcome {
  ForkMeasurement measurement;       // has neither a summary nor a failure if the other side cut it short
  bool has_background_work = false;  // threads or children of the benchmark's own
  bool ran_while_waiting =
      false;  // it could not be stopped, and often kept working in the other side's turns
};

// Runs one fork through its windows, with nothing beside it.
SideOutcome run_alone(Launcher& launcher, const SideRequest& side);

// Warms up both, then lets them take strict turns, the first of them first, so that every slice follows one
// of the other side's. With `freeze`, the side that waits is stopped, background threads and all, where that
// is safe.
std::array<SideOutcome, 2> run_sliced(Launcher& launcher, const std::array<const SideRequest*, 2>& sides,
                                      bool freeze);

}  // namespace benchrun::runner
