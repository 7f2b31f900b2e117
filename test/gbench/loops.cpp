// Each benchmark checks one promise about the loop, and reports what it saw in counters. Run on the fake
// clock.
#include <benchmark/benchmark.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

extern "C" [[gnu::weak, gnu::visibility("default")]] void fake_clock_spend(int64_t ns);

using benchmark::State;

namespace {

void expect(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void spend_ns(int64_t ns) {
  expect(fake_clock_spend != nullptr, "the fake clock is preloaded");
  fake_clock_spend(ns);
}

int entries = 0;

void RangeFor(State& state) {
  expect(state.iterations() == 0, "no iterations before the loop");
  spend_ns(1000000000);
  int64_t calls = 0;
  for (auto _ : state) {
    spend_ns(1000);
    ++calls;
    expect(state.iterations() == 0, "no iterations inside a range-for");
  }
  spend_ns(1000000000);
  expect(state.iterations() == calls && state.max_iterations == calls, "exact counts after the loop");
  state.counters["entries"] = ++entries;
  state.SetBytesProcessed(calls * 64);
}
BENCHMARK(RangeFor);

void KeepRunningBatch(State& state) {
  int64_t calls = 0;
  while (state.KeepRunningBatch(state.range(0))) {
    spend_ns(1000 * state.range(0));
    calls += state.range(0);
    expect(state.iterations() == calls, "exact counts in the loop");
  }
  expect(state.iterations() == calls && !state.KeepRunning(), "exact counts after the loop");
  state.counters["calls"] = static_cast<double>(calls);
}
BENCHMARK(KeepRunningBatch)->Arg(1)->Arg(7)->Arg(100000);
BENCHMARK(KeepRunningBatch)->Arg(7)->Iterations(10);

void Paused(State& state) {
  for (auto _ : state) {
    {
      const benchmark::ScopedPauseTiming pause(state);
      spend_ns(9000);
    }
    spend_ns(1000);
  }
}
BENCHMARK(Paused);
BENCHMARK(Paused)->MeasureProcessCPUTime();

void PausedBetweenCalls(State& state) {
  bool paused = false;
  for (auto _ : state) {
    if (paused) {
      spend_ns(9000);
      state.ResumeTiming();
    }
    spend_ns(1000);
    state.PauseTiming();
    paused = true;
  }
}
BENCHMARK(PausedBetweenCalls);

void Manual(State& state) {
  for (auto _ : state) {
    spend_ns(5000);
    state.SetIterationTime(1e-6);
  }
}
BENCHMARK(Manual)->UseManualTime();

void SizedByMaxIterations(State& state) {
  const auto promised = state.max_iterations;
  spend_ns(1000000000);
  int64_t calls = 0;
  for (auto _ : state) {
    spend_ns(1000);
    ++calls;
  }
  expect(calls == promised && state.iterations() == calls, "the loop makes max_iterations calls");
  state.counters["calls"] = static_cast<double>(calls);
  state.SetItemsProcessed(state.max_iterations);
}
BENCHMARK(SizedByMaxIterations);
BENCHMARK(SizedByMaxIterations)->Iterations(12345)->Threads(1)->Threads(3);

void LateMaxIterations(State& state) {
  spend_ns(1000000000);
  int64_t calls = 0;
  int last_calls = 0;
  for (auto _ : state) {
    spend_ns(1000);
    last_calls += ++calls == state.max_iterations ? 1 : 0;
  }
  expect(last_calls == 1 && calls == state.iterations(), "the last call knows that it is");
}
BENCHMARK(LateMaxIterations);

void LateManualTime(State& state) {
  for (auto _ : state) spend_ns(5000);
  state.SetIterationTime(1e-6 * static_cast<double>(state.iterations()));
}
BENCHMARK(LateManualTime)->UseManualTime();

// Thread 0 is late, so that a missing wait shows.
std::atomic<int> inside{0};
std::atomic<bool> ready{false};
int setups = 0, teardowns = 0;

void Together(State& state) {
  expect(setups == teardowns + 1, "Setup runs once, before every thread");
  if (state.thread_index() == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    ready = true;
  }
  for (auto _ : state) {
    ++inside;
    spend_ns(100000);
    if (state.thread_index() != 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
    expect(ready, "no thread is in the loop before or after thread 0");
    --inside;
  }
  expect(inside == 0, "no thread leaves the loop before the others");
  if (state.thread_index() == 0) ready = false;
  state.counters["setups"] = benchmark::Counter(setups, benchmark::Counter::kAvgThreads);
}

void with_callbacks(benchmark::Benchmark* family) {
  family->Setup([](const State&) { ++setups; })->Teardown([](const State&) { ++teardowns; });
}
BENCHMARK(Together)->Threads(3)->Apply(with_callbacks);
BENCHMARK(Together)->Threads(3)->Iterations(4)->Apply(with_callbacks);

// Each call waits for its counterpart on the other thread, so one call too many would hang.
std::atomic<int64_t> turns{0};

void take_turn(const State& state) {
  while (turns % 2 != state.thread_index()) std::this_thread::yield();
  spend_ns(state.thread_index() == 0 ? 100000 : 300000);
  ++turns;
}

void TogetherInTurns(State& state) {
  const int64_t batch = state.range(0);
  while (state.KeepRunningBatch(batch)) {
    for (int64_t call = 0; call < batch; ++call) take_turn(state);
  }
  expect(turns == 2 * state.iterations(), "both threads make the same calls");
}
BENCHMARK(TogetherInTurns)->Arg(1)->Arg(7)->Threads(2)->Setup([](const State&) { turns = 0; });

void TogetherCounted(State& state) {
  static int64_t promised = 0;
  if (state.thread_index() == 1) promised = state.max_iterations;
  for (auto _ : state) take_turn(state);
  expect(state.iterations() == promised, "every thread makes the calls that one was promised");
}
BENCHMARK(TogetherCounted)->Threads(2);

void BarrierKeepsValues(State& state) {
  struct {
    const int member = 7;
  } constant;
  volatile float start = 0.1F;
  float narrow = start;
  double middle = start;
  long double wide = start;
  for (auto _ : state) {
    spend_ns(1000);
    benchmark::DoNotOptimize(constant);
    benchmark::DoNotOptimize(narrow *= 2);
    benchmark::DoNotOptimize(middle *= 2);
    benchmark::DoNotOptimize(wide *= 2);
  }
  expect(narrow == start * 8 && middle == narrow && wide == narrow, "DoNotOptimize changes no value");
}
BENCHMARK(BarrierKeepsValues)->Iterations(3);

template <class T>
struct Typed : benchmark::Fixture {
  T value{};
};

BENCHMARK_TEMPLATE_METHOD_F(Typed, Size)(State& state) {
  for (auto _ : state) spend_ns(1000);
  state.counters["size"] = sizeof this->value;
}
BENCHMARK_TEMPLATE_INSTANTIATE_F(Typed, Size, int16_t);

}  // namespace

BENCHMARK_MAIN();
