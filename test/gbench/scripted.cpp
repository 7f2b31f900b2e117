// A program for scripts to start, built against Google Benchmark and against our header. Times are manual
// where it can be, so that both print the same figures.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

using benchmark::Counter;
using benchmark::State;

namespace {

void Sized(State& state) {
  const auto size = static_cast<double>(state.range(0));
  for (auto _ : state) state.SetIterationTime(size * size * 1e-6 + 3e-6);
  state.SetComplexityN(state.range(0));
}

void Counted(State& state) {
  for (auto _ : state) state.SetIterationTime(0.001);
  state.counters["large"] = 1234567;
  state.counters["small"] = Counter(0.0004, Counter::kAvgIterations);
  state.counters["period"] = Counter(500, Counter::kIsRate | Counter::kInvert);
  state.counters["a long name"] = Counter(-6, Counter::kAvgThreads);
  state.SetItemsProcessed(state.iterations() * 2);
  state.SetLabel("a \"label\", with\\marks");
}

void Timed(State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
  state.SetBytesProcessed(state.iterations());
}

void Unbounded(State& state) {
  Sized(state);
  state.counters["infinite"] = std::numeric_limits<double>::infinity();
  state.counters["unknown"] = std::numeric_limits<double>::quiet_NaN();
}

void Refused(State& state) { state.SkipWithError("it's \"not\" here"); }

void fixed(benchmark::internal::Benchmark* family) { family->UseManualTime()->Iterations(10); }
double largest(const std::vector<double>& values) { return *std::max_element(values.begin(), values.end()); }
double squared(benchmark::IterationCount n) { return static_cast<double>(n * n); }

BENCHMARK(Counted)->Name("Fixed/Counted")->Apply(fixed);
BENCHMARK(Sized)->Name("Fixed/Linear")->ArgName("n")->Range(8, 512)->Apply(fixed)->Complexity(benchmark::oN);
BENCHMARK(Sized)
    ->Name("Fixed/Own")
    ->Arg(2)
    ->Arg(4)
    ->Apply(fixed)
    ->Unit(benchmark::kMillisecond)
    ->Complexity(squared);
BENCHMARK(Refused)->Name("Fixed/Refused");
BENCHMARK(Sized)->Name("Fixed/Twice")->Arg(1)->Arg(1)->Apply(fixed);
BENCHMARK(Sized)
    ->Name("Repeated")
    ->Arg(3)
    ->Apply(fixed)
    ->Repetitions(3)
    ->ComputeStatistics("largest", largest);
BENCHMARK(Sized)->Name("Hidden")->Arg(3)->Apply(fixed)->Repetitions(2)->DisplayAggregatesOnly();
BENCHMARK(Counted)->Apply(fixed)->Threads(2);
BENCHMARK(Unbounded)->Arg(1)->Apply(fixed);
BENCHMARK(Timed)->UseRealTime();
BENCHMARK(Timed)->MeasureProcessCPUTime()->MinTime(0.002);
BENCHMARK(Timed)->Name("DISABLED_Timed");

void Fatal(State& state, const std::string& how) {
  if (how == "abort") std::abort();
  if (how == "throw") throw std::runtime_error("out of paper");
  if (how == "exit") std::exit(7);
  Timed(state);
}

// Works only in the folder that main() has moved to.
void InFolder(State& state) {
  if (access("marker", F_OK) != 0) return state.SkipWithError("wrong folder");
  std::fputs("inside the benchmark\n", stderr);
  Sized(state);
  state.SetLabel(std::to_string(getpid()));
}

class Collector : public benchmark::ConsoleReporter {
 public:
  Collector() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& reported) override {
    runs.insert(runs.end(), reported.begin(), reported.end());
    ConsoleReporter::ReportRuns(reported);
  }

  std::vector<Run> runs;
};

class FixedMemory : public benchmark::MemoryManager {
 public:
  void Start() override {}
  void Stop(Result& result) override {
    result.num_allocs = 25;
    result.max_bytes_used = 4096;
  }
#ifdef BEFORE_VERSION_1_8  // which demands it
  void Stop(Result* result) override { Stop(*result); }
#endif
};

int run_in_way(const std::string& way) {
  if (way == "--collect") {
    Collector collector;
    const size_t count = benchmark::RunSpecifiedBenchmarks(&collector);
    std::printf("%zu selected, %s took %g\n", count, collector.runs.at(0).benchmark_name().c_str(),
                collector.runs.at(0).GetAdjustedRealTime());
    return 0;
  }
  if (way == "--twice") benchmark::RunSpecifiedBenchmarks("Fixed/Own");
  if (way == "--memory") {
    static FixedMemory memory;
    benchmark::RegisterMemoryManager(&memory);
  }
  if (way == "--folder") {
    if (chdir("inner") != 0) return 9;
    std::fputs("before the benchmarks\n", stderr);
    benchmark::RegisterBenchmark("InFolder", InFolder)->Arg(1)->Apply(fixed);
  }
  if (way.rfind("--fatal=", 0) == 0) benchmark::RegisterBenchmark("Fatal", Fatal, way.substr(8));
  benchmark::RunSpecifiedBenchmarks();
  if (way == "--folder") std::fputs("after the benchmarks\n", stderr);
  return 0;
}

}  // namespace

// `--way WAY` comes first, if at all.
int main(int argc, char** argv) {
  std::string way;
  if (argc > 2 && std::strcmp(argv[1], "--way") == 0) {
    way = argv[2];
    argv[2] = argv[0];
    argc -= 2;
    argv += 2;
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::AddCustomContext("from", "main");
  return run_in_way(way);
}
