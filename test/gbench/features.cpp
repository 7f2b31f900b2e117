// Builds against Google Benchmark and against our header. Benchmarks whose names start with Steady do work of
// constant cost, so that scripts/compare-with-gbench can hold their scores side by side.
#include <benchmark/benchmark.h>

#include <chrono>
#include <cstring>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

using benchmark::Counter;
using benchmark::State;

// A chain of dependent multiplications, whose cost does not depend on where the code lies.
__attribute__((noinline)) static uint64_t chain(uint64_t value, int64_t steps) {
  for (int64_t i = 0; i < steps; ++i) value = (value * value + 1) * value;
  return value;
}

static void work(uint64_t& value, int64_t steps) {
  value = chain(value, steps);
  benchmark::DoNotOptimize(value);
}

static void SteadyRangeFor(State& state) {
  uint64_t value = 3;
  for (auto _ : state) work(value, state.range(0));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(SteadyRangeFor)->Arg(4)->Arg(1000);
BENCHMARK(SteadyRangeFor)->Arg(100)->Iterations(200000)->Unit(benchmark::kMicrosecond);

static void SteadyKeepRunning(State& state) {
  uint64_t value = 3;
  while (state.KeepRunning()) work(value, 50);
}
BENCHMARK(SteadyKeepRunning)->UseRealTime();

static void SteadyKeepRunningBatch(State& state) {
  uint64_t value = 3;
  while (state.KeepRunningBatch(777)) work(value, 777);
}
BENCHMARK(SteadyKeepRunningBatch);

static void SteadyMaxIterations(State& state) {
  std::vector<unsigned char> steps(state.max_iterations, 200);
  uint64_t value = 3;
  size_t next = 0;
  for (auto _ : state) work(value, steps.at(next++));
  state.SetBytesProcessed(state.max_iterations);
}
BENCHMARK(SteadyMaxIterations);

static void SteadyPauseTiming(State& state) {
  uint64_t value = 3;
  for (auto _ : state) {
    state.PauseTiming();
    work(value, 20000);
    state.ResumeTiming();
    work(value, 20000);
  }
}
BENCHMARK(SteadyPauseTiming);

static void SteadyManualTime(State& state) {
  uint64_t value = 3;
  for (auto _ : state) {
    work(value, 2000);
    const auto start = std::chrono::steady_clock::now();
    work(value, 5000);
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
}
BENCHMARK(SteadyManualTime)->UseManualTime();

class Steps : public benchmark::Fixture {
 public:
  void SetUp(const State&) override { steps = 30; }
  void TearDown(State&) override { steps = 0; }
  int steps = 0;
};
using SteadyFixture = Steps;

BENCHMARK_F(SteadyFixture, Run)(State& state) {
  uint64_t value = 3;
  for (auto _ : state) work(value, steps);
}

static void Idle(State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
}

static void AddArguments(benchmark::internal::Benchmark* family) { family->Args({1, 2})->ArgPair(3, 4); }

BENCHMARK(Idle);
BENCHMARK(Idle)->Name("Range")->Range(8, 8 << 10)->Range(0, 1)->Range(5, 5);
BENCHMARK(Idle)->Name("NegativeRange")->RangeMultiplier(4)->Range(-70, 20)->Range(-1000, -200);
BENCHMARK(Idle)->Name("WideRange")->RangeMultiplier(1 << 20)->Range(1, INT64_MAX);
BENCHMARK(Idle)->Name("DenseRange")->DenseRange(-1, 2)->DenseRange(10, 25, 7);
BENCHMARK(Idle)->Name("Ranges")->Ranges({{1, 64}, {2, 9}})->RangePair(100, 101, 200, 201);
BENCHMARK(Idle)->Name("Product")->ArgsProduct({benchmark::CreateRange(2, 9, 3),
                                               {7},
                                               benchmark::CreateDenseRange(1, 4, 2)});
BENCHMARK(Idle)->Name("Named")->ArgNames({"rows", ""})->Apply(AddArguments);
BENCHMARK(Idle)->Name("OneName")->ArgName("size")->Arg(1)->Arg(2)->ThreadRange(1, 3);
BENCHMARK(Idle)->Name("Threads")->Threads(5)->DenseThreadRange(1, 4, 2);
BENCHMARK(Idle)->Name("PerCpu")->ThreadPerCpu()->Arg(benchmark::CPUInfo::Get().num_cpus);
BENCHMARK(Idle)->MinTime(0.01)->MinWarmUpTime(0.002)->Repetitions(2)->ReportAggregatesOnly();
BENCHMARK(Idle)->Arg(1)->Iterations(7)->Repetitions(3)->MeasureProcessCPUTime()->UseRealTime()->Threads(2);
BENCHMARK(Idle)->Name("DISABLED_Idle");
BENCHMARK_WITH_ARG(Idle, 11);
BENCHMARK_WITH_ARG2(Idle, 12, 13);
BENCHMARK_RANGE(Idle, 14, 15);

template <class First, class Second = char>
void Template(State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(First() + Second());
}
BENCHMARK(Template<float, double>);
BENCHMARK_TEMPLATE(Template, unsigned int, long);
BENCHMARK_TEMPLATE1(Template, short);
BENCHMARK_TEMPLATE2(Template, int, long);

template <class... Extra>
void Capture(State& state, Extra&&... extra) {
  for (auto _ : state) benchmark::DoNotOptimize(std::make_pair(extra...));
}
BENCHMARK_CAPTURE(Capture, number_and_text, 42, std::string("abc"))->Arg(1);

BENCHMARK_DEFINE_F(Steps, Defined)(State& state) { Idle(state); }
BENCHMARK_REGISTER_F(Steps, Defined)->Arg(1);

template <class First, class Second = char>
class Typed : public benchmark::Fixture {};
BENCHMARK_TEMPLATE_F(Typed, Any, int, long)(State& state) { Idle(state); }
BENCHMARK_TEMPLATE1_F(Typed, One, int)(State& state) { Idle(state); }
BENCHMARK_TEMPLATE2_F(Typed, Two, int, long)(State& state) { Idle(state); }
#define REAL float
BENCHMARK_TEMPLATE_F(Typed, Expanded, REAL)(State& state) { Idle(state); }
BENCHMARK_TEMPLATE(Template, REAL);
BENCHMARK_TEMPLATE_DEFINE_F(Typed, Later, double)(State& state) { Idle(state); }
BENCHMARK_REGISTER_F(Typed, Later)->Threads(2);

static void Barriers(State& state) {
  char letters[3] = {};
  long double wide = 1;
  volatile int shared = 0;
  std::unique_ptr<int> owner;
  for (auto _ : state) {
    benchmark::DoNotOptimize(letters);
    benchmark::DoNotOptimize(wide);
    benchmark::DoNotOptimize(shared);
    benchmark::DoNotOptimize(owner);
    benchmark::DoNotOptimize("literal");
    benchmark::DoNotOptimize(state.iterations() > 0);
  }
}
BENCHMARK(Barriers);

// Time is manual and fixed, so every counter has one right value in both harnesses.
static void Counters(State& state) {
  for (auto _ : state) state.SetIterationTime(0.001);
  state.counters["plain"] = 3;
  state.counters["plain"] += 1;
  state.counters.insert({{"perThread", Counter(6, Counter::kAvgThreads)},
                         {"perCall", Counter(50, Counter::kAvgIterations)},
                         {"total", Counter(2, Counter::kIsIterationInvariant)},
                         {"inverse", Counter(4, Counter::kInvert)},
                         {"rate", Counter(500, Counter::kIsRate, Counter::OneK::kIs1024)},
                         {"threadRate", Counter(500, Counter::kAvgThreadsRate)},
                         {"steadyRate", Counter(5, Counter::kIsIterationInvariantRate)},
                         {"period", Counter(500, Counter::kIsRate | Counter::kInvert)}});
  if (state.thread_index() == 0) state.counters["firstOnly"] = Counter(40, Counter::kAvgIterations);
  state.SetBytesProcessed(state.iterations() * 64);
  state.SetItemsProcessed(state.iterations() * 2);
  state.SetLabel("a label");
}
BENCHMARK(Counters)->UseManualTime()->Iterations(10)->Threads(1)->Threads(2);

static std::vector<int>* table = nullptr;

static void SharedSetup(State& state) {
  if (state.thread_index() == 0) table = new std::vector<int>(state.threads());
  for (auto _ : state) benchmark::DoNotOptimize(table->at(state.thread_index()));
  if (state.thread_index() == 0) delete table;
}
BENCHMARK(SharedSetup)->Threads(3)->Setup([](const State&) {})->Teardown([](const State&) {});

static void Sorted(State& state) {
  Idle(state);
  state.SetComplexityN(state.range(0));
}
BENCHMARK(Sorted)->Range(1, 8)->Complexity(benchmark::oN);

static void NotOnThisCpu(State& state) { state.SkipWithError("no such instruction"); }
BENCHMARK(NotOnThisCpu);

static void Sum(State& state, const std::vector<int>* numbers, int first) {
  for (auto _ : state) benchmark::DoNotOptimize(std::accumulate(numbers->begin(), numbers->end(), first));
}

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const std::vector<int> numbers(argc > 1 ? std::strlen(argv[1]) : 1);
  const std::string text = "Main/" + std::to_string(numbers.size());
  const char* name = text.c_str();  // version 1.7 takes no std::string
  benchmark::RegisterBenchmark(name, Sum, &numbers, 1);
  benchmark::RegisterBenchmark("MainLambda", [&numbers](State& state) { Sum(state, &numbers, 2); })->Arg(1);
  benchmark::RegisterBenchmark("MainFunction", Idle);

  // An argument is copied even when it could be moved, so the second name is the same with both libraries.
  std::string kept = "Kept";
  const auto with_text = [](State& state, const std::string&, const char*) { Idle(state); };
  benchmark::RegisterBenchmark("Moved", with_text, static_cast<std::string&&>(kept), "literal");
  name = kept.c_str();
  benchmark::RegisterBenchmark(name, Idle);
  // An array is copied too, so a buffer can be used again.
  char buffer[] = "first";
  const auto labelled = [](State& state, const char* label) {
    Idle(state);
    state.SetLabel(label);
  };
  benchmark::RegisterBenchmark("Buffer", labelled, buffer);
  buffer[0] = '\0';
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
