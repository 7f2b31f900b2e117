// Why use a harness? The two obvious ways to time a function by hand both report nonsense. The compiler
// deletes a loop whose results nobody uses, and a single call is shorter than a reading of the clock.
// The harness keeps the work, and its own loop costs about a cycle, as `empty` shows.
//
//     benchrun 00_hand_timed.so
//     => loopByHand < 0.1 * harness
//     => oneCallByHand > 2 * harness
//     => harness > 4 * empty
//     => empty warns at-baseline

#include <benchrun/benchrun.hpp>

#include <chrono>

#include "support.hpp"

using Clock = std::chrono::steady_clock;

BENCHRUN_SUITE(HandTimed, suite) {
  // ManualTime puts the hand-made figures into the table unchanged.
  suite.add("loopByHand", [](benchrun::ManualTime report) {
    const auto start = Clock::now();
    for (int i = 0; i < 1000; ++i) digest(i);
    report.add((Clock::now() - start) / 1000.0);
  });

  suite.add("oneCallByHand", [](benchrun::ManualTime report) {
    const auto start = Clock::now();
    digest(42);
    report.add(Clock::now() - start);
  });

  suite.add("harness", [] { return digest(benchrun::opaque(42)); });
  suite.add("empty", [] {});
}
