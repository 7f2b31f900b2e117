// Bodies whose instructions are known.
#include <benchrun/benchrun.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

#define NOPS(count) asm volatile(".rept " #count "\n nop\n .endr")

namespace counted {

// Each has 1,000 instructions with its `ret`, and one more where functions begin with a landing pad.
[[gnu::noinline]] void thousand() { NOPS(999); }
[[gnu::noinline]] void in_thread() { NOPS(999); }
[[gnu::noinline]] void untimed() { NOPS(999); }

struct Fixtures {
  void setup() { untimed(); }
  void setup_iteration() { untimed(); }
  void setup_invocation() { untimed(); }
  void teardown_invocation() { untimed(); }
};

struct ThreadedFixture {
  void setup_invocation() { std::thread(untimed).join(); }
};

struct Turns {
  unsigned count = 0;
};

struct Rounds {
  const int count = std::getenv("ROUNDS") != nullptr ? std::atoi(std::getenv("ROUNDS")) : 10;
};

struct RandomRounds {
  const unsigned count = 1000 + std::random_device()() % 100'000;
};

#if defined(__x86_64__)
[[gnu::noinline]] void with_avx512() {
  for (int i = 0; i < 1000; ++i) asm volatile("vpaddd %%zmm0, %%zmm0, %%zmm0; vzeroupper" ::: "xmm0");
}
#endif

}  // namespace counted

BENCHRUN_SUITE(Counted, suite) {
  using namespace counted;
  suite.add("plain", [] { NOPS(100); });
  suite.add("fixtures", [](Fixtures&) { NOPS(100); });
  suite.add("fresh", benchrun::fresh([] { return untimed(), std::vector<int>(100); },
                                     [](std::vector<int>&) { NOPS(100); }));
  suite.add("threadedFixture", [](ThreadedFixture&) { NOPS(100); });
  suite.add("calls", [] { thousand(), thousand(); });
  suite.add("thread", [] { std::thread(in_thread).join(); });
  suite.add("uneven", [](Turns& turns) {
    if (++turns.count % 4 == 0) thousand();
  });
  suite.add("rounds", [](Rounds& rounds) {
    for (int i = 0; i < rounds.count; ++i) thousand();
  });
  suite.add("random", [](RandomRounds& rounds) {
    for (unsigned i = 0; i < rounds.count; ++i) NOPS(10);
  });
  suite.add("child", [] {
    const pid_t child = fork();
    if (child == 0) _exit(0);
    waitpid(child, nullptr, 0);
  });
#if defined(__x86_64__)
  suite.add("chooses", [] { __builtin_cpu_supports("avx512f") ? with_avx512() : thousand(); });
  suite.add("needsAvx512", [] { with_avx512(); });
#endif
}
