// Functions and fixtures, and the list that holds them.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "family.h"

namespace benchmark {
namespace benchrun_detail {

using Registry = std::vector<std::unique_ptr<Benchmark>>;

BENCHRUN_GBENCH_LOCAL inline Registry& registry() { return shared<Registry, 1>(); }

template <class Callable>
class CallableBenchmark : public Benchmark {
 public:
  CallableBenchmark(const std::string& name, Callable callable)
      : Benchmark(name), callable_(std::move(callable)) {}

  void Run(State& state) override { callable_(state); }

 private:
  Callable callable_;
};

}  // namespace benchrun_detail

namespace internal {

using Benchmark = ::benchmark::Benchmark;
using threadrunner_factory = ::benchmark::threadrunner_factory;
using Function = void(State&);
using FunctionBenchmark = benchrun_detail::CallableBenchmark<Function*>;

inline Benchmark* RegisterBenchmarkInternal(std::unique_ptr<Benchmark> benchmark) {
  benchrun_detail::registry().push_back(std::move(benchmark));
  return benchrun_detail::registry().back().get();
}

inline Benchmark* RegisterBenchmarkInternal(Benchmark* owned) {
  return RegisterBenchmarkInternal(std::unique_ptr<Benchmark>(owned));
}

}  // namespace internal

// The default lets the name of an overloaded function be resolved.
template <class Callable = internal::Function*>
Benchmark* RegisterBenchmark(const std::string& name, Callable callable) {
  return internal::RegisterBenchmarkInternal(
      new benchrun_detail::CallableBenchmark<Callable>(name, std::move(callable)));
}

namespace benchrun_detail {

// A copy is passed as a constant, so that no call can move from it.
template <class Given, class Copy>
typename std::enable_if<!std::is_array<Given>::value, const Copy&>::type as_argument(const Copy& copy) {
  return copy;
}

// An array keeps its type, so that it converts to the pointer that it would have.
template <class Given, class Copy>
typename std::enable_if<std::is_array<Given>::value, Given&>::type as_argument(const Copy& copy) {
  return const_cast<Given&>(copy);
}

template <class Callable, class... Arguments>
Benchmark* register_with_copies(const std::string& name, Callable callable, Arguments&... arguments) {
  return ::benchmark::RegisterBenchmark(
      name, [=](State& state) { callable(state, benchrun_detail::as_argument<Arguments>(arguments)...); });
}

}  // namespace benchrun_detail

// Copies every argument, arrays included. Existing suites pass std::move(x) or a buffer, and then reuse it.
template <class Callable, class First, class... Rest>
Benchmark* RegisterBenchmark(const std::string& name, Callable&& callable, First&& first, Rest&&... rest) {
  return benchrun_detail::register_with_copies(name, callable, first, rest...);
}

inline void ClearRegisteredBenchmarks() { benchrun_detail::registry().clear(); }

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
