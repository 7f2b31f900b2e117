#include <benchrun/benchrun.hpp>

#include <csignal>

namespace split {

// The seeds differ so that the compiler cannot merge the functions.
template <std::uint64_t Seed>
[[gnu::always_inline]] inline void spin(int rounds) {
  std::uint64_t value = Seed;
  for (int i = 0; i < rounds; ++i) value = benchrun::opaque(value * value + 1);
}

[[gnu::noinline]] void heavy() { spin<1>(30'000); }
[[gnu::noinline]] void light() { spin<2>(10'000); }
[[gnu::noinline]] void prepare() { spin<3>(10'000); }

[[gnu::noinline]] void descend(int depth) {
  depth == 0 ? heavy() : descend(depth - 1);
  benchrun::Blackhole::consume(depth);
}

struct Slow {
  void setup() {
    for (int i = 0; i < 5000; ++i) prepare();
  }
  void setup_invocation() { prepare(); }
};

}  // namespace split

BENCHRUN_SUITE(Split, suite) {
  suite.add("threeToOne", [](split::Slow&) {
    split::heavy();
    split::light();
  });
  suite.add("tiny", [](benchrun::Control&) { return benchrun::opaque(1); });
  suite.add("deep", [] { split::descend(benchrun::opaque(1000)); });
  suite.add("takesSignal", [] { std::signal(SIGPROF, SIG_IGN); });
  suite.add("../<script>&;\n", [] { split::light(); }).param("mark", {"a/b", "a?b"});
}
