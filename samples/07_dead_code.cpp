// The compiler deletes work whose result is unused. Return the result, and the harness uses it for you.
//
//     benchrun 07_dead_code.so
//     => discarded ~ baseline
//     => returned > 4 * baseline
//     => baseline warns at-baseline
//     => discarded warns at-baseline

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

struct Input {
  std::uint64_t x = 42;
};

}  // namespace

BENCHRUN_SUITE(DeadCode, suite) {
  suite.add("baseline", [] {});
  suite.add("discarded", [](Input& input) { digest(input.x); });
  suite.add("returned", [](Input& input) { return digest(input.x); });
}
