#pragma once

#include "model/measurement.hpp"
#include "plan/plan.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {

// What is known of the time that a run, a command or a match takes, in seconds.
struct Task {
  std::size_t family = 0;  // tasks of one are likely to be alike
  double parts = 1;        // such as forks
  double nominal = 0;      // what its settings imply
  double first_plan = 0;   // once it had shown its pace; 0 until then
  double total = 0;        // as it looks now; without a plan, the least that it can be
  double spent = 0;
  bool is_past_plan = false;
  bool runs_alone = false;
};

// On the clock. Tasks that have not shown their pace are taken to be like those that have, and those that are
// furthest along show how true plans are.
double time_left(std::span<const Task> tasks, std::size_t jobs = 1);

// How the two forks of a pair take turns. Index 0 is the base.

inline constexpr double default_budget_ns = 2e9;

// What earlier pairs have shown about a benchmark.
struct Pace {
  std::array<double, 2> call_ns{};  // untimed work included
  double overhead_ns = 0;           // of a pair: loading, setup, warmup and exit
  bool spreads = false;             // it has several threads, or waits for something, so one CPU will not do
  double least_slice_ns = 0;
};

struct SliceShape {
  std::int64_t iterations = 0;
  std::int64_t slices = 1;  // in each iteration
  std::int64_t duration_ns = 0;
  std::array<std::uint64_t, 2> calls{};  // 0 where slices are of equal time, not equal calls
  double life_ns = 0;  // where it is not 0, the slices end as soon as the forks have run for this long
};

// Every pair begins with short slices. A long pair then lives on, in long ones.
struct PairShape {
  SliceShape short_part;
  SliceShape long_part;
  bool has_lead_in = false;  // the end of the warmup takes turns too
};

// Short, so that both sides see the same machine; threads need longer to get going together.
inline constexpr double slice_ns = 100e3;
inline constexpr double threaded_slice_ns = 2e6;
// Below this, reading the clock begins to count.
inline constexpr double shortest_slice_ns = 25e3;
inline constexpr double shortest_fork_ns = 8e6;
// A stall that comes once in thousands of calls should show in most short pairs, which are many.
inline constexpr double calls_to_see_stalls = 4000;
inline constexpr double fewest_pairs_in_budget = 32;
inline constexpr double fewest_slices = 16;
inline constexpr double fewest_slow_calls = 3;
inline constexpr double most_slices = 2000;
inline constexpr std::int64_t lead_in_ns = 400'000;

// Refilling a core's caches takes about a hundredth of this. In longer slices, the machine's drift takes
// over.
inline constexpr double long_slice_ns = 10e6;
inline constexpr double default_fork_ns = 350e6;

// Slices of about `length_ns` that fill iterations of about `iteration_ns`.
inline SliceShape fill(const Pace& pace, double length_ns, double iteration_ns) {
  const std::array call_ns{std::max(pace.call_ns[0], 1e-2), std::max(pace.call_ns[1], 1e-2)};
  const auto [fast_ns, slow_ns] = std::minmax(call_ns[0], call_ns[1]);
  SliceShape shape;
  if (pace.spreads) {
    shape.duration_ns = static_cast<std::int64_t>(length_ns);
    length_ns = std::max(length_ns, slow_ns);
  } else {
    // Equal calls give both sides the same inputs and the same history, but not where one is far the faster.
    const double calls = std::max(1.0, std::floor(length_ns / std::sqrt(fast_ns * slow_ns)));
    const bool equal = calls * fast_ns >= shortest_slice_ns && slow_ns < 8 * fast_ns;
    double both_ns = 0;
    for (const std::size_t side : {0, 1}) {
      const double own_calls = equal ? calls : std::max(1.0, std::floor(length_ns / call_ns[side]));
      shape.calls[side] = static_cast<std::uint64_t>(own_calls);
      both_ns += own_calls * call_ns[side];
    }
    length_ns = both_ns / 2;
  }
  shape.slices = std::max<std::int64_t>(1, std::llround(iteration_ns / length_ns));
  return shape;
}

// Lengths vary, so that nothing periodic keeps landing on one side.
inline double varied(double ns, stats::Random& random) { return ns * (0.8 + 0.4 * random.fraction()); }

// For the first pair, which only finds the pace.
inline PairShape pilot_shape(const TrialSpec& trial) {
  return {{.iterations = trial.settings.measurement.count,
           .duration_ns = static_cast<std::int64_t>(threaded_slice_ns)}};
}

// Brief pairs are for rows that need many.
inline SliceShape short_slices(const TrialSpec& trial, const Pace& pace, bool brief, double budget_ns,
                               stats::Random& random) {
  const IterationSettings& asked = trial.settings.measurement;
  auto iteration_ns = static_cast<double>(asked.time.ns);
  if (iteration_ns == 0) {
    const double slow_ns = std::max(pace.call_ns[0], pace.call_ns[1]);
    const double for_stalls = std::min(calls_to_see_stalls * slow_ns, budget_ns / fewest_pairs_in_budget / 4);
    // Where setup is costly, measuring for as long again costs little more.
    const double usual_ns =
        std::max(std::min(shortest_fork_ns, budget_ns / fewest_pairs_in_budget / 4), for_stalls);
    const double brief_ns =
        std::max(fewest_slow_calls * slow_ns, fewest_slices * (pace.spreads ? threaded_slice_ns : slice_ns));
    const double fork_ns =
        std::max(brief ? std::min(brief_ns, usual_ns) : std::max(usual_ns, fewest_slices * slice_ns),
                 pace.overhead_ns / 4);
    iteration_ns = fork_ns * (0.5 + random.fraction()) / asked.count;
  }
  const double wanted_ns =
      varied(std::max(pace.least_slice_ns, pace.spreads ? threaded_slice_ns : slice_ns), random);
  SliceShape shape = fill(pace, std::max(wanted_ns, iteration_ns / most_slices), iteration_ns);
  shape.iterations = asked.count;
  return shape;
}

// Starting the second fork empties the caches of the first, which would otherwise pay for that in its first
// slice. Beside a slow call that is nothing.
inline bool needs_lead_in(const Pace& pace) { return std::max(pace.call_ns[0], pace.call_ns[1]) < 5e6; }

// `alone` is the benchmark's trial in a run of its own.
// The default budget gives a fork the life that it has in a default run. A smaller one needs its short pairs
// more.
inline double long_life_ns(const TrialSpec& alone, double budget_ns) {
  const double scale = budget_ns / default_budget_ns;
  return std::min(default_fork_ns * scale * std::min(scale, 1.0),
                  std::max(default_fork_ns, nominal_fork_ns(alone)));
}

// No iterations where short pairs live as long anyway.
inline SliceShape long_slices(const TrialSpec& alone, const Pace& pace, double budget_ns,
                              stats::Random& random) {
  const double life_ns = long_life_ns(alone, budget_ns);
  const double short_life_ns = std::max(shortest_fork_ns, std::min(pace.call_ns[0], pace.call_ns[1]));
  if (alone.id.mode == Mode::ss || life_ns < 2 * short_life_ns) return {};

  // Iteration fixtures come as often as in a run, since a state may not be made to last longer.
  const auto declared_ns = static_cast<double>(alone.settings.measurement.time.ns);
  const double iteration_ns = std::clamp(declared_ns, life_ns / most_slices, life_ns);
  SliceShape shape = fill(pace, std::min(varied(long_slice_ns, random), iteration_ns), iteration_ns);
  // More than it should take, since the pace was found in another layout and at another moment.
  shape.iterations = std::llround(std::ceil(3 * life_ns / iteration_ns));
  shape.life_ns = life_ns;
  return shape;
}

// What a pair of this shape takes, from start to exit.
inline double duration_ns(const PairShape& shape, const Pace& pace) {
  const SliceShape& part = shape.short_part;
  double sum_ns = pace.overhead_ns;
  for (const std::size_t side : {0, 1}) {
    const double call_ns = pace.call_ns[side];
    const double one_slice_ns = std::max(static_cast<double>(part.duration_ns),
                                         std::max(1.0, static_cast<double>(part.calls[side])) * call_ns);
    const double short_ns = static_cast<double>(part.iterations * part.slices) * one_slice_ns;
    // A long part has four slices at the least.
    const double life_ns = shape.long_part.life_ns;
    sum_ns += life_ns == 0 ? short_ns : std::max(life_ns, short_ns + 4 * std::max(call_ns, long_slice_ns));
  }
  return sum_ns;
}

// Warmup iterations, then slices. In single-shot mode each iteration is one slice, whatever the shape.
inline std::vector<Window> windows_of(const TrialSpec& trial, const PairShape& shape, std::size_t side) {
  std::vector<Window> windows;
  const auto add = [&](bool warmup, SliceShape part, std::int64_t first_iteration) {
    if (trial.id.mode == Mode::ss) {
      part = {.iterations = part.iterations};
      part.calls.fill((warmup ? trial.settings.warmup : trial.settings.measurement).batch_size);
    }
    for (std::int64_t iteration = 0; iteration < part.iterations; ++iteration) {
      for (std::int64_t slice = 0; slice < part.slices; ++slice) {
        windows.push_back({.warmup = warmup,
                           .opens_iteration = slice == 0,
                           .closes_iteration = slice + 1 == part.slices,
                           .iteration = static_cast<std::uint32_t>(first_iteration + iteration),
                           .duration_ns = part.duration_ns,
                           .calls = part.calls[side]});
      }
    }
  };
  const IterationSettings& warmup = trial.settings.warmup;
  add(true, {.iterations = warmup.count, .duration_ns = warmup.time.ns}, 0);
  if (shape.has_lead_in && !windows.empty() && trial.id.mode != Mode::ss) {
    Window& last = windows.back();
    const Window lead_in{true, false, true, last.iteration, std::min(lead_in_ns, last.duration_ns / 2)};
    last.closes_iteration = false;
    last.duration_ns -= lead_in.duration_ns;
    windows.push_back(lead_in);
  }
  add(false, shape.short_part, 0);
  add(false, shape.long_part, shape.short_part.iterations);
  return windows;
}

}  // namespace benchrun::runner
