// Sampled stacks show which functions a score is made of.
//
//     benchrun 43_profiler_stack.so -prof stack:dir=profiles
//     => page > 1000
//
// `parse` has about 75% of the samples and `render` 25%. `load` runs in a fixture and does not appear, slow
// as it is. Open the SVG file in profiles/ with a browser: a box is as wide as its share, and stands on its
// caller.

#include <benchrun/benchrun.hpp>

#include <cstdint>

namespace page {

// Not inlined: without -g, an inlined function counts as a part of its caller.
[[gnu::noinline]] std::uint64_t mix(std::uint64_t value, int rounds) {
  for (int i = 0; i < rounds; ++i) value = benchrun::opaque(value * value + 1);
  return value;
}

// Each has work left after its call. A function that ends in a call leaves the stack before that call runs.
[[gnu::noinline]] std::uint64_t load() { return mix(1, 50'000'000) + 1; }
[[gnu::noinline]] std::uint64_t parse(std::uint64_t text) { return mix(text, 3000) + 1; }
[[gnu::noinline]] std::uint64_t render(std::uint64_t tree) { return mix(tree, 1000) + 1; }

struct Source {
  std::uint64_t text = 0;
  void setup() { text = load(); }
};

}  // namespace page

BENCHRUN_SUITE(Stack, suite) {
  suite.add("page", [](page::Source& source) { return page::render(page::parse(source.text)); });
}
