// If the compiler knows the input, it computes the result while compiling, and returning it does not help.
// Take inputs from a state, which is read afresh on every call, or pass them through benchrun::opaque.
//
//     benchrun 09_constant_folding.so
//     => fromState > 4 * literal
//     => opaque > 4 * constant
//     => literal warns at-baseline
//     => constant warns at-baseline

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

struct Input {
  static constexpr std::uint64_t constant = 42;
  std::uint64_t variable = 42;
};

}  // namespace

BENCHRUN_SUITE(ConstantFolding, suite) {
  suite.add("literal", [] { return digest(42); });
  suite.add("constant", [](Input&) { return digest(Input::constant); });
  suite.add("fromState", [](Input& input) { return digest(input.variable); });
  suite.add("opaque", [] { return digest(benchrun::opaque(42)); });
}
