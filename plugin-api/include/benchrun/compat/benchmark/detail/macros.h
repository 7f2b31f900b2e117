// The registration macros. Names are spelt from the macros' arguments, so that they match Google Benchmark's.
#pragma once

#include "registry.h"

#define BENCHMARK_HAS_CXX11
#define BENCHMARK_UNUSED __attribute__((unused))
#define BENCHMARK_NOEXCEPT noexcept
#define BENCHMARK_OVERRIDE override

#define BENCHRUN_GBENCH_PASTE(a, b) a##b
#define BENCHRUN_GBENCH_JOIN(a, b) BENCHRUN_GBENCH_PASTE(a, b)

// Setters chain onto the initialiser that follows.
#define BENCHRUN_GBENCH_KEEP                                                                   \
  static ::benchmark::Benchmark* const BENCHRUN_GBENCH_JOIN(benchrun_registered_, __COUNTER__) \
      BENCHMARK_UNUSED

#define BENCHRUN_GBENCH_FUNCTION(name, ...) \
  BENCHRUN_GBENCH_KEEP = ::benchmark::RegisterBenchmark<::benchmark::internal::Function*>(name, __VA_ARGS__)

#define BENCHMARK(...) BENCHRUN_GBENCH_FUNCTION(#__VA_ARGS__, __VA_ARGS__)
#define BENCHMARK_NAMED(function, label) BENCHRUN_GBENCH_FUNCTION(#function "/" #label, function)
#define BENCHMARK_WITH_ARG(function, argument) BENCHMARK(function)->Arg(argument)
#define BENCHMARK_WITH_ARG2(function, first, second) BENCHMARK(function)->ArgPair(first, second)
#define BENCHMARK_WITH_UNIT(function, unit) BENCHMARK(function)->Unit(unit)
#define BENCHMARK_RANGE(function, low, high) BENCHMARK(function)->Range(low, high)
#define BENCHMARK_RANGE2(function, low1, high1, low2, high2) \
  BENCHMARK(function)->RangePair(low1, high1, low2, high2)

// Types and template names cannot stand in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)

#define BENCHMARK_TEMPLATE(function, ...) \
  BENCHRUN_GBENCH_FUNCTION(#function "<" #__VA_ARGS__ ">", function<__VA_ARGS__>)
#define BENCHMARK_TEMPLATE1(function, a) BENCHRUN_GBENCH_FUNCTION(#function "<" #a ">", function<a>)
#define BENCHMARK_TEMPLATE2(function, a, b) \
  BENCHRUN_GBENCH_FUNCTION(#function "<" #a "," #b ">", function<a, b>)

#define BENCHMARK_CAPTURE(function, label, ...)                                               \
  BENCHRUN_GBENCH_FUNCTION(#function "/" #label, [](::benchmark::State& benchrun_its_state) { \
    function(benchrun_its_state, __VA_ARGS__);                                                \
  })
#define BENCHMARK_TEMPLATE1_CAPTURE(function, a, label, ...) \
  BENCHMARK_CAPTURE(function<a>, label, __VA_ARGS__)
#define BENCHMARK_TEMPLATE2_CAPTURE(function, a, b, label, ...)                                              \
  BENCHRUN_GBENCH_FUNCTION(#function "<" #a "," #b ">/" #label, [](::benchmark::State& benchrun_its_state) { \
    function<a, b>(benchrun_its_state, __VA_ARGS__);                                                         \
  })

#define BENCHRUN_GBENCH_CASE_NAME(fixture, method) fixture##_##method##_Benchmark
#define BENCHRUN_GBENCH_BODY(fixture, method) void BENCHRUN_GBENCH_CASE_NAME(fixture, method)::BenchmarkCase

// The last argument is the base class.
#define BENCHRUN_GBENCH_CASE(fixture, method, suffix, ...)                                       \
  class BENCHRUN_GBENCH_CASE_NAME(fixture, method) : public __VA_ARGS__ {                        \
   public:                                                                                       \
    BENCHRUN_GBENCH_CASE_NAME(fixture, method)() { this->SetName(#fixture suffix "/" #method); } \
                                                                                                 \
   protected:                                                                                    \
    void BenchmarkCase(::benchmark::State&) override;                                            \
  };

#define BENCHMARK_REGISTER_F(fixture, method) \
  BENCHRUN_GBENCH_KEEP =                      \
      ::benchmark::internal::RegisterBenchmarkInternal(new BENCHRUN_GBENCH_CASE_NAME(fixture, method)())

#define BENCHRUN_GBENCH_DEFINE(fixture, method, ...) \
  BENCHRUN_GBENCH_CASE(fixture, method, __VA_ARGS__) \
  BENCHRUN_GBENCH_BODY(fixture, method)

#define BENCHRUN_GBENCH_DEFINE_AND_REGISTER(fixture, method, ...) \
  BENCHRUN_GBENCH_CASE(fixture, method, __VA_ARGS__)              \
  BENCHMARK_REGISTER_F(fixture, method);                          \
  BENCHRUN_GBENCH_BODY(fixture, method)

#define BENCHMARK_DEFINE_F(fixture, method) BENCHRUN_GBENCH_DEFINE(fixture, method, "", fixture)
#define BENCHMARK_TEMPLATE_DEFINE_F(fixture, method, ...) \
  BENCHRUN_GBENCH_DEFINE(fixture, method, "<" #__VA_ARGS__ ">", fixture<__VA_ARGS__>)
#define BENCHMARK_TEMPLATE1_DEFINE_F(fixture, method, a) BENCHMARK_TEMPLATE_DEFINE_F(fixture, method, a)
#define BENCHMARK_TEMPLATE2_DEFINE_F(fixture, method, a, b) \
  BENCHRUN_GBENCH_DEFINE(fixture, method, "<" #a "," #b ">", fixture<a, b>)

#define BENCHMARK_F(fixture, method) BENCHRUN_GBENCH_DEFINE_AND_REGISTER(fixture, method, "", fixture)
#define BENCHMARK_TEMPLATE_F(fixture, method, ...) \
  BENCHRUN_GBENCH_DEFINE_AND_REGISTER(fixture, method, "<" #__VA_ARGS__ ">", fixture<__VA_ARGS__>)
#define BENCHMARK_TEMPLATE1_F(fixture, method, a) BENCHMARK_TEMPLATE_F(fixture, method, a)
#define BENCHMARK_TEMPLATE2_F(fixture, method, a, b) \
  BENCHRUN_GBENCH_DEFINE_AND_REGISTER(fixture, method, "<" #a "," #b ">", fixture<a, b>)

#define BENCHMARK_TEMPLATE_METHOD_F(fixture, method)                            \
  template <class... Types>                                                     \
  class BENCHRUN_GBENCH_CASE_NAME(fixture, method) : public fixture<Types...> { \
   protected:                                                                   \
    using Base = fixture<Types...>;                                             \
    void BenchmarkCase(::benchmark::State&) override;                           \
  };                                                                            \
  template <class... Types>                                                     \
  void BENCHRUN_GBENCH_CASE_NAME(fixture, method)<Types...>::BenchmarkCase

#define BENCHMARK_TEMPLATE_INSTANTIATE_F(fixture, method, ...)                                  \
  BENCHRUN_GBENCH_KEEP = ::benchmark::internal::RegisterBenchmarkInternal(                      \
                             new BENCHRUN_GBENCH_CASE_NAME(fixture, method) < __VA_ARGS__ > ()) \
                             ->Name(#fixture "<" #__VA_ARGS__ ">/" #method)

// NOLINTEND(bugprone-macro-parentheses)

// Ends in a declaration, for the semicolon that follows it.
#define BENCHMARK_MAIN()                                                                    \
  int main(int argc, char** argv) { return ::benchmark::detail::default_main(argc, argv); } \
  struct BenchrunMainIsDefined
