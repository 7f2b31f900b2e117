// The registration macros. Names are spelt from the macros' arguments, so that they match Google Benchmark's.
#pragma once

#include "benchmark_api.h"
#include "macros.h"

// Clang calls __COUNTER__ an extension from version 22.
#if defined(__clang__)
#define BENCHMARK_DISABLE_COUNTER_WARNING                                                           \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wunknown-warning-option\"") \
      _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"")
#define BENCHMARK_RESTORE_COUNTER_WARNING _Pragma("clang diagnostic pop")
#else
#define BENCHMARK_DISABLE_COUNTER_WARNING
#define BENCHMARK_RESTORE_COUNTER_WARNING
#endif

// Projects build macros of their own on the ones that are called private.
#define BENCHMARK_PRIVATE_UNIQUE_ID __COUNTER__
#define BENCHMARK_PRIVATE_CONCAT2(first, second, third) first##second##third
#define BENCHMARK_PRIVATE_CONCAT(first, second, third) BENCHMARK_PRIVATE_CONCAT2(first, second, third)
#define BENCHMARK_PRIVATE_NAME(...) BENCHMARK_PRIVATE_CONCAT(benchrun_registered_, __COUNTER__, __VA_ARGS__)
#define BENCHMARK_PRIVATE_CONCAT_NAME(fixture, method) fixture##_##method##_Benchmark

// Setters chain onto the initialiser that follows.
#define BENCHMARK_PRIVATE_DECLARE(suffix)                                                              \
  BENCHMARK_DISABLE_COUNTER_WARNING static const ::benchmark::Benchmark* const BENCHMARK_PRIVATE_NAME( \
      suffix) BENCHMARK_RESTORE_COUNTER_WARNING BENCHMARK_UNUSED
#define BENCHRUN_GBENCH_KEEP BENCHMARK_PRIVATE_DECLARE(_benchmark)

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

// The captured arguments may read the state, as `st`.
#define BENCHMARK_CAPTURE(function, label, ...) \
  BENCHRUN_GBENCH_FUNCTION(#function "/" #label, [](::benchmark::State& st) { function(st, __VA_ARGS__); })
#define BENCHMARK_TEMPLATE1_CAPTURE(function, a, label, ...) \
  BENCHMARK_CAPTURE(function<a>, label, __VA_ARGS__)
#define BENCHMARK_TEMPLATE2_CAPTURE(function, a, b, label, ...) \
  BENCHRUN_GBENCH_FUNCTION(#function "<" #a "," #b ">/" #label, \
                           [](::benchmark::State& st) { function<a, b>(st, __VA_ARGS__); })

#define BENCHRUN_GBENCH_BODY(fixture, method) \
  void BENCHMARK_PRIVATE_CONCAT_NAME(fixture, method)::BenchmarkCase

// The last argument is the base class.
#define BENCHRUN_GBENCH_CASE(fixture, method, suffix, ...)                                           \
  class BENCHMARK_PRIVATE_CONCAT_NAME(fixture, method) : public __VA_ARGS__ {                        \
   public:                                                                                           \
    BENCHMARK_PRIVATE_CONCAT_NAME(fixture, method)() { this->SetName(#fixture suffix "/" #method); } \
                                                                                                     \
   protected:                                                                                        \
    void BenchmarkCase(::benchmark::State&) override;                                                \
  };

// A fixture's name is spelt one macro further in than a function's, so macros in it are expanded.
#define BENCHMARK_PRIVATE_DECLARE_F(fixture, method) BENCHRUN_GBENCH_CASE(fixture, method, "", fixture)
#define BENCHMARK_TEMPLATE_PRIVATE_DECLARE_F(fixture, method, ...) \
  BENCHRUN_GBENCH_CASE(fixture, method, "<" #__VA_ARGS__ ">", fixture<__VA_ARGS__>)
#define BENCHMARK_TEMPLATE1_PRIVATE_DECLARE_F BENCHMARK_TEMPLATE_PRIVATE_DECLARE_F
#define BENCHMARK_TEMPLATE2_PRIVATE_DECLARE_F(fixture, method, a, b) \
  BENCHRUN_GBENCH_CASE(fixture, method, "<" #a "," #b ">", fixture<a, b>)

#define BENCHMARK_PRIVATE_REGISTER_F(...) \
  BENCHRUN_GBENCH_KEEP = ::benchmark::internal::RegisterBenchmarkInternal(new __VA_ARGS__())
#define BENCHMARK_REGISTER_F(fixture, method) \
  BENCHMARK_PRIVATE_REGISTER_F(BENCHMARK_PRIVATE_CONCAT_NAME(fixture, method))
#define BENCHRUN_GBENCH_REGISTERED_BODY(fixture, method) \
  BENCHMARK_REGISTER_F(fixture, method);                 \
  BENCHRUN_GBENCH_BODY(fixture, method)

#define BENCHMARK_DEFINE_F(fixture, method) \
  BENCHMARK_PRIVATE_DECLARE_F(fixture, method) BENCHRUN_GBENCH_BODY(fixture, method)
#define BENCHMARK_TEMPLATE_DEFINE_F(fixture, method, ...) \
  BENCHMARK_TEMPLATE_PRIVATE_DECLARE_F(fixture, method, __VA_ARGS__) BENCHRUN_GBENCH_BODY(fixture, method)
#define BENCHMARK_TEMPLATE1_DEFINE_F(fixture, method, a) BENCHMARK_TEMPLATE_DEFINE_F(fixture, method, a)
#define BENCHMARK_TEMPLATE2_DEFINE_F(fixture, method, a, b) \
  BENCHMARK_TEMPLATE2_PRIVATE_DECLARE_F(fixture, method, a, b) BENCHRUN_GBENCH_BODY(fixture, method)

#define BENCHMARK_F(fixture, method) \
  BENCHMARK_PRIVATE_DECLARE_F(fixture, method) BENCHRUN_GBENCH_REGISTERED_BODY(fixture, method)
#define BENCHMARK_TEMPLATE_F(fixture, method, ...)                   \
  BENCHMARK_TEMPLATE_PRIVATE_DECLARE_F(fixture, method, __VA_ARGS__) \
  BENCHRUN_GBENCH_REGISTERED_BODY(fixture, method)
#define BENCHMARK_TEMPLATE1_F(fixture, method, a) BENCHMARK_TEMPLATE_F(fixture, method, a)
#define BENCHMARK_TEMPLATE2_F(fixture, method, a, b)           \
  BENCHMARK_TEMPLATE2_PRIVATE_DECLARE_F(fixture, method, a, b) \
  BENCHRUN_GBENCH_REGISTERED_BODY(fixture, method)

#define BENCHMARK_TEMPLATE_METHOD_F(fixture, method)                                \
  template <class... Types>                                                         \
  class BENCHMARK_PRIVATE_CONCAT_NAME(fixture, method) : public fixture<Types...> { \
   protected:                                                                       \
    using Base = fixture<Types...>;                                                 \
    void BenchmarkCase(::benchmark::State&) override;                               \
  };                                                                                \
  template <class... Types>                                                         \
  void BENCHMARK_PRIVATE_CONCAT_NAME(fixture, method)<Types...>::BenchmarkCase

#define BENCHRUN_GBENCH_INSTANTIATE(fixture, method, ...)                                      \
  BENCHMARK_PRIVATE_REGISTER_F(BENCHMARK_PRIVATE_CONCAT_NAME(fixture, method) < __VA_ARGS__ >) \
      ->Name(#fixture "<" #__VA_ARGS__ ">/" #method)
#define BENCHMARK_TEMPLATE_INSTANTIATE_F(fixture, method, ...) \
  BENCHRUN_GBENCH_INSTANTIATE(fixture, method, __VA_ARGS__)

// NOLINTEND(bugprone-macro-parentheses)

// Ends in a declaration, for the semicolon that follows it.
#define BENCHMARK_MAIN()                                                                             \
  int main(int argc, char** argv) { return ::benchmark::benchrun_detail::default_main(argc, argv); } \
  static_assert(true, "")
