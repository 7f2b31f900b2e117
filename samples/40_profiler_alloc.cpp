// Allocation counts are exact where times are noisy, so they explain a score and make a steady gate.
//
//     benchrun 40_profiler_alloc.so -prof alloc
//     => growing:alloc.count.norm = 11
//     => reserved:alloc.count.norm = 1
//     => reserved:alloc.rate.norm = 4000
//     => reused:alloc.count.norm = 0
//
// `growing` allocates 11 times for 1,000 numbers, and `reserved` once, for 4,000 bytes. `reused` shows 0: its
// buffer comes from a fixture, and profilers see only timed calls.

#include <benchrun/benchrun.hpp>

#include <vector>

namespace {

constexpr int count = 1000;

void fill(std::vector<int>& numbers) {
  for (int i = 0; i < count; ++i) numbers.push_back(i);
  benchrun::Blackhole::consume(numbers);
}

struct Buffer {
  std::vector<int> numbers;
  void setup() { numbers.reserve(count); }
};

}  // namespace

BENCHRUN_SUITE(Alloc, suite) {
  suite.add("growing", [] {
    std::vector<int> numbers;
    fill(numbers);
  });
  suite.add("reserved", [] {
    std::vector<int> numbers;
    numbers.reserve(count);
    fill(numbers);
  });
  suite.add("reused", [](Buffer& buffer) {
    buffer.numbers.clear();
    fill(buffer.numbers);
  });
}
