#include "plan/slicing.hpp"

#include <algorithm>
#include <cmath>

namespace benchrun::runner {
namespace {

// Short, so that both sides see the same machine; threads need longer to get going together.
constexpr double slice_ns = 100e3;
constexpr double threaded_slice_ns = 2e6;
constexpr double shortest_fork_ns = 10e6;
// A stall that comes once in thousands of calls must show in most forks, or trimming would hide it.
constexpr double calls_to_see_stalls = 4000;
constexpr double fewest_pairs_in_budget = 24;
constexpr double most_slices = 2000;

}  // namespace

SliceShape pilot_shape() { return {.duration_ns = static_cast<std::int64_t>(threaded_slice_ns)}; }

SliceShape choose_shape(const TrialSpec& trial, const Pace& pace, double budget_ns, stats::Random& random) {
  const auto [fast_ns, slow_ns] =
      std::minmax({std::max(pace.call_ns[0], 1e-2), std::max(pace.call_ns[1], 1e-2)});
  const IterationSettings& asked = trial.settings.measurement;
  auto iteration_ns = static_cast<double>(asked.time.ns);
  if (iteration_ns == 0) {
    const double for_stalls = std::min(calls_to_see_stalls * slow_ns, budget_ns / fewest_pairs_in_budget / 2);
    // Where setup is costly, measuring for as long again costs little more.
    const double fork_ns = std::max({shortest_fork_ns, for_stalls, pace.overhead_ns / 4});
    // Lengths vary, so that nothing periodic keeps landing on one side.
    iteration_ns = fork_ns * (0.5 + random.fraction()) / asked.count;
  }

  SliceShape shape;
  const double wanted_ns = (pace.spreads ? threaded_slice_ns : slice_ns) * (0.8 + 0.4 * random.fraction());
  double length_ns = std::max(wanted_ns, iteration_ns / most_slices);
  if (pace.spreads) {
    shape.duration_ns = static_cast<std::int64_t>(length_ns);
    length_ns = std::max(length_ns, slow_ns);
  } else {
    shape.calls = static_cast<std::uint64_t>(std::max(1.0, length_ns / std::sqrt(fast_ns * slow_ns)));
    length_ns = static_cast<double>(shape.calls) * (fast_ns + slow_ns) / 2;
  }
  shape.slices = std::max<std::int64_t>(1, std::llround(iteration_ns / length_ns));
  return shape;
}

std::vector<Window> windows_of(const TrialSpec& trial, const SliceShape& shape) {
  std::vector<Window> windows;
  for (const bool warmup : {true, false}) {
    const IterationSettings& settings = warmup ? trial.settings.warmup : trial.settings.measurement;
    SliceShape used = warmup ? SliceShape{.duration_ns = settings.time.ns} : shape;
    if (trial.id.mode == Mode::ss) used = {.calls = static_cast<std::uint64_t>(settings.batch_size)};
    for (int iteration = 0; iteration < settings.count; ++iteration) {
      for (std::int64_t slice = 0; slice < used.slices; ++slice) {
        windows.push_back({.warmup = warmup,
                           .opens_iteration = slice == 0,
                           .closes_iteration = slice + 1 == used.slices,
                           .iteration = static_cast<std::uint32_t>(iteration),
                           .duration_ns = used.duration_ns,
                           .calls = used.calls});
      }
    }
  }
  return windows;
}

}  // namespace benchrun::runner
