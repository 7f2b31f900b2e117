// Do not repeat the work yourself to make it "long enough to measure". The compiler does it once and
// multiplies, so the cost per operation seems to fall without end. Leave the loop to the harness.
//
//     benchrun 10_loops.so
//     => repeated10 < 0.3 * once
//     => repeated1000 < 0.01 * once

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

struct Input {
  std::uint64_t x = 42;
};

template <int Repetitions>
std::uint64_t repeated(Input& input) {
  std::uint64_t total = 0;
  for (int i = 0; i < Repetitions; ++i) total += digest(input.x);
  return total;
}

}  // namespace

BENCHRUN_SUITE(Loops, suite) {
  suite.add("once", [](Input& input) { return digest(input.x); });
  suite.add<repeated<10>>("repeated10").ops_per_invocation(10);
  suite.add<repeated<1000>>("repeated1000").ops_per_invocation(1000);
}
