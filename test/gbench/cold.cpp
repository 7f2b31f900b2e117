// Each call fails unless the caches were emptied after its data was last touched. Needs eviction_spy.so.
#include <benchmark/benchmark.h>

#include <cstdint>

extern "C" [[gnu::weak, gnu::visibility("default")]] long evictions_so_far();
extern "C" [[gnu::weak, gnu::visibility("default")]] void fake_clock_spend(std::int64_t ns);

namespace {

void use(benchmark::State& state, long& touched_at) {
  if (touched_at == evictions_so_far()) state.SkipWithError("a warm call");
  touched_at = evictions_so_far();
  fake_clock_spend(10000);
}

void Plain(benchmark::State& state) {
  long touched_at = evictions_so_far();
  for (auto _ : state) use(state, touched_at);
}
BENCHMARK(Plain);
BENCHMARK(Plain)->Iterations(7);

void Paused(benchmark::State& state) {
  while (state.KeepRunning()) {
    state.PauseTiming();
    long touched_at = evictions_so_far();
    state.ResumeTiming();
    use(state, touched_at);
  }
}
BENCHMARK(Paused)->MeasureProcessCPUTime();

void KnowsItsCount(benchmark::State& state) {
  benchmark::IterationCount left = state.max_iterations;
  // The first call of such a function is a rehearsal, which is not measured.
  static int calls = 0;
  long touched_at = calls++ == 0 ? -1 : evictions_so_far();
  for (auto _ : state) {
    use(state, touched_at);
    --left;
  }
  if (left != 0) state.SkipWithError("another count");
}
BENCHMARK(KnowsItsCount);

void InBatches(benchmark::State& state) {
  while (state.KeepRunningBatch(4)) fake_clock_spend(40000);
}
BENCHMARK(InBatches);

}  // namespace
