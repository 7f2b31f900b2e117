// Benchmarks that skip, or that cannot be measured rightly. It has no main().
#include <benchmark/benchmark.h>

#include <stdexcept>

using benchmark::State;

namespace {

void loop(State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
}

void SkipBeforeLoop(State& state) {
  if (state.thread_index() == 0) return state.SkipWithMessage("no device");
  for (auto _ : state) std::abort();
}
BENCHMARK(SkipBeforeLoop)->Threads(3);
BENCHMARK(SkipBeforeLoop)->Threads(3)->Iterations(5);

void ErrorInLoop(State& state) {
  while (state.KeepRunning()) {
    if (state.thread_index() == 1) {
      state.SkipWithError("no AVX-512");
      break;
    }
  }
}
BENCHMARK(ErrorInLoop)->Threads(3);
BENCHMARK(ErrorInLoop)->Threads(3)->Iterations(5);

void ErrorAfterLoop(State& state) {
  loop(state);
  state.SkipWithError(std::string("wrong checksum"));
}
BENCHMARK(ErrorAfterLoop);

void Throws(State& state) {
  for (auto _ : state) {
    if (state.thread_index() == 1) throw std::runtime_error("out of paper");
  }
}
BENCHMARK(Throws)->Threads(2);

void NoLoop(State& state) {
  if (state.thread_index() == 0) loop(state);
}
BENCHMARK(NoLoop)->Threads(2);

void LeavesEarly(State& state) {
  for (auto _ : state) break;
}
BENCHMARK(LeavesEarly);

void TwoLoops(State& state) {
  loop(state);
  loop(state);
}
BENCHMARK(TwoLoops);

void MissingArgument(State& state) {
  benchmark::DoNotOptimize(state.range(1));
  loop(state);
}
BENCHMARK(MissingArgument)->Arg(1);

void LateMaxIterations(State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(state.max_iterations + 1);
}
BENCHMARK(LateMaxIterations);

void LateManualTime(State& state) {
  loop(state);
  state.SetIterationTime(1);
}
BENCHMARK(LateManualTime)->UseManualTime();
BENCHMARK(LateManualTime)->UseManualTime()->Iterations(4);

BENCHMARK(loop)->Name("OwnThreads")->ThreadRunner(nullptr);
BENCHMARK(loop)->Name("Uneven")->ArgName("first")->Args({1})->Args({1, 2});
BENCHMARK(loop)->Name("NoManualTime")->UseManualTime();
BENCHMARK(loop)->Name("Twice");
BENCHMARK(loop)->Name("Twice");

}  // namespace
