#pragma once

#include "model/measurement.hpp"
#include "model/run.hpp"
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

// For the first pair, which only finds the pace.
PairShape pilot_shape(const TrialSpec& trial);

// Brief pairs are for rows that need many.
SliceShape short_slices(const TrialSpec& trial, const Pace& pace, bool brief, double budget_ns,
                        stats::Random& random);

// Starting the second fork empties the caches of the first, which would otherwise pay for that in its first
// slice. Beside a slow call that is nothing.
bool needs_lead_in(const Pace& pace);

// `alone` is the benchmark's trial in a run of its own.
double long_life_ns(const TrialSpec& alone, double budget_ns);
// No iterations where short pairs live as long anyway.
SliceShape long_slices(const TrialSpec& alone, const Pace& pace, double budget_ns, stats::Random& random);

// What a pair of this shape takes, from start to exit.
double duration_ns(const PairShape& shape, const Pace& pace);

// Warmup iterations, then slices. In single-shot mode each iteration is one slice, whatever the shape.
std::vector<Window> windows_of(const TrialSpec& trial, const PairShape& shape, std::size_t side);

}  // namespace benchrun::runner
