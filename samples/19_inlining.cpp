// A benchmark sees the function's source, so the compiler inlines it; the real caller may sit in another
// library and pay for a call. never_inline and always_inline decide it for one call.
//
//     benchrun 19_inlining.so
//     => compilersChoice ~ inlined
//     => called > 2 * inlined
//     => compilersChoice may warn at-baseline
//     => inlined may warn at-baseline

#include <benchrun/benchrun.hpp>

namespace {

struct Input {
  int x = 42;
};

int successor(int x) { return x + 1; }

}  // namespace

BENCHRUN_SUITE(Inlining, suite) {
  suite.add("compilersChoice", [](Input& input) { return successor(input.x); });
  suite.add("inlined", [](Input& input) { return benchrun::always_inline<successor>(input.x); });
  suite.add("called", [](Input& input) { return benchrun::never_inline<successor>(input.x); });
}
