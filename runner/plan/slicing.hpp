#pragma once

#include <array>
#include <vector>

#include "model/measurement.hpp"
#include "model/run.hpp"
#include "stats/random.hpp"

// How the two forks of a pair take turns.
namespace benchrun::runner {

// What earlier pairs have shown about a benchmark.
struct Pace {
  std::array<double, 2> call_ns{};  // on each side, untimed work included
  double overhead_ns = 0;           // of a pair: loading, setup, warmup and exit
  bool spreads = false;             // it has several threads, or waits for something, so one CPU will not do
};

struct SliceShape {
  std::int64_t slices = 1;  // in each iteration
  std::int64_t duration_ns = 0;
  std::uint64_t calls = 0;  // 0 where slices are of equal time, not equal calls
};

// For the first pair, which only finds the pace.
SliceShape pilot_shape();

SliceShape choose_shape(const TrialSpec& trial, const Pace& pace, double budget_ns, stats::Random& random);

// Warmup iterations, then slices. In single-shot mode each iteration is one slice, whatever the shape.
std::vector<Window> windows_of(const TrialSpec& trial, const SliceShape& shape);

}  // namespace benchrun::runner
