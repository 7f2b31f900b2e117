// Checks its own results, in whichever layout it runs.
#include <benchrun/benchrun.hpp>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <string>

#ifndef ROUNDS
#define ROUNDS 100
#endif

namespace {

thread_local int depth = 0;

struct Level {
  Level() { ++depth; }
  ~Level() { --depth; }
};

[[gnu::noinline]] int descend(int levels) {
  const Level level;
  if (levels == 0) throw std::out_of_range(std::to_string(depth));
  return benchrun::opaque(descend(levels - 1));
}

void throw_and_catch() {
  try {
    descend(benchrun::opaque(3));
  } catch (const std::out_of_range& error) {
    if (error.what() == std::string("4") && depth == 0) return;
  }
  benchrun::fail("the stack was not unwound");
}

struct Counter {
  static constexpr auto scope = benchrun::Scope::group;
  std::atomic<long> value{0};

  long write() { return ++value; }
  long read() const { return value.load(); }
};

[[gnu::noinline]] unsigned churn(unsigned value) {
  for (int round = 0; round < ROUNDS; ++round) value = benchrun::opaque(value * 3 + 1);
  return value;
}

}  // namespace

BENCHRUN_SUITE(Arm, suite) {
  suite.add<throw_and_catch>("throws").threads(2);
  suite.add("churns", [] { return churn(benchrun::opaque(1U)); });
  // An emulator's times mean nothing, so a verdict rests on these.
  suite.add("reports", [](benchrun::ManualTime time) {
    throw_and_catch();
    time.add(std::chrono::microseconds(ROUNDS));
  });
  suite.group("shares").add<&Counter::write>("write", 1).add<&Counter::read>("read", 1);
}

#ifdef AS_PROGRAM
BENCHRUN_MAIN();
#endif
