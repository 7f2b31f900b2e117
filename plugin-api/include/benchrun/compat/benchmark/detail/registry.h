// Functions and fixtures, and the list that holds them.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "family.h"

namespace benchmark {
namespace detail {

BENCHRUN_GBENCH_LOCAL inline std::vector<std::unique_ptr<Benchmark>>& registry() {
  static std::vector<std::unique_ptr<Benchmark>> benchmarks;
  return benchmarks;
}

template <class Callable>
class CallableBenchmark : public Benchmark {
 public:
  CallableBenchmark(const std::string& name, Callable callable)
      : Benchmark(name), callable_(std::move(callable)) {}

  void Run(State& state) override { callable_(state); }

 private:
  Callable callable_;
};

}  // namespace detail

namespace internal {

using Benchmark = ::benchmark::Benchmark;
using Function = void(State&);
using FunctionBenchmark = detail::CallableBenchmark<Function*>;

inline Benchmark* RegisterBenchmarkInternal(std::unique_ptr<Benchmark> benchmark) {
  detail::registry().push_back(std::move(benchmark));
  return detail::registry().back().get();
}

inline Benchmark* RegisterBenchmarkInternal(Benchmark* owned) {
  return RegisterBenchmarkInternal(std::unique_ptr<Benchmark>(owned));
}

}  // namespace internal

// The default lets the name of an overloaded function be resolved.
template <class Callable = internal::Function*>
Benchmark* RegisterBenchmark(const std::string& name, Callable callable) {
  return internal::RegisterBenchmarkInternal(
      new detail::CallableBenchmark<Callable>(name, std::move(callable)));
}

namespace detail {

// By value, so that arrays and functions become pointers.
template <class Callable, class... Arguments>
Benchmark* register_with_copies(const std::string& name, Callable callable,
                                Arguments... arguments) {  // NOLINT(performance-unnecessary-value-param)
  return ::benchmark::RegisterBenchmark(name, [=](State& state) { callable(state, arguments...); });
}

}  // namespace detail

// Never moves from an argument: existing suites pass std::move(x), and then use x again.
template <class Callable, class First, class... Rest>
Benchmark* RegisterBenchmark(const std::string& name, Callable&& callable, First&& first, Rest&&... rest) {
  return detail::register_with_copies(name, callable, first, rest...);
}

inline void ClearRegisteredBenchmarks() { detail::registry().clear(); }

// One object serves all threads, and each of them calls SetUp and TearDown.
class Fixture : public Benchmark {
 public:
  Fixture() : Benchmark("") {}

  void Run(State& state) override {
    SetUp(state);
    BenchmarkCase(state);
    TearDown(state);
  }

  virtual void SetUp(const State&) {}
  virtual void TearDown(const State&) {}
  virtual void SetUp(State& state) { SetUp(static_cast<const State&>(state)); }
  virtual void TearDown(State& state) { TearDown(static_cast<const State&>(state)); }

 protected:
  virtual void BenchmarkCase(State& state) = 0;
};

}  // namespace benchmark
