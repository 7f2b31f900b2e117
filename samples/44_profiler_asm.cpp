// The machine code shows what the compiler left of a benchmark.
//
//     benchrun 44_profiler_asm.so -prof asm
//     => folded warns at-baseline
//     => byConstant may warn at-baseline
//     => byVariable > 2 * folded
//
// All three say "divide by 7". `folded` is a loop with no arithmetic in it, `byConstant` multiplies and
// shifts, and only `byVariable` divides. Build with -g to see source lines beside the instructions.

#include <benchrun/benchrun.hpp>

using benchrun::opaque;

BENCHRUN_SUITE(Asm, suite) {
  suite.add("folded", [] { return 1000U / 7U; });
  suite.add("byConstant", [] { return opaque(1000U) / 7U; });
  suite.add("byVariable", [] { return opaque(1000U) / opaque(7U); });
}
