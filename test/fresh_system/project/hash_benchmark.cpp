#include <benchmark/benchmark.h>

namespace {

__attribute__((noinline)) unsigned scramble(unsigned value) {
  for (int round = 0; round < 100; ++round) value = (value ^ value >> 7) * 31;
  return value;
}

void hash(benchmark::State& state) {
  unsigned value = 1;
  while (state.KeepRunning()) benchmark::DoNotOptimize(value = scramble(value));
}

}  // namespace

BENCHMARK(hash);
