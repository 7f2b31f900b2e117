// Attributes and small macros that sources borrow from Google Benchmark.
#pragma once

#include <stdint.h>

#define BENCHMARK_HAS_CXX11
#define BENCHMARK_NOEXCEPT noexcept
#define BENCHMARK_OVERRIDE override
#define BENCHMARK_UNUSED __attribute__((unused))
#define BENCHMARK_ALWAYS_INLINE __attribute__((always_inline))
#define BENCHMARK_DEPRECATED_MSG(text) __attribute__((deprecated(text)))
#define BENCHMARK_BUILTIN_EXPECT(value, expected) __builtin_expect(value, expected)
#define BENCHMARK_UNREACHABLE() __builtin_unreachable()
#define BENCHMARK_INTERNAL_CACHELINE_SIZE 64
#define BENCHMARK_INTERNAL_CACHELINE_ALIGNED __attribute__((aligned(BENCHMARK_INTERNAL_CACHELINE_SIZE)))
#define BENCHMARK_INTERNAL_TOSTRING2(text) #text
#define BENCHMARK_INTERNAL_TOSTRING(text) BENCHMARK_INTERNAL_TOSTRING2(text)

#if defined(__clang__)
#define BENCHMARK_DONT_OPTIMIZE __attribute__((optnone))
#else
#define BENCHMARK_DONT_OPTIMIZE __attribute__((optimize(0)))
#define BENCHMARK_GCC_VERSION (100 * __GNUC__ + __GNUC_MINOR__)
#endif

#define BENCHMARK_DISABLE_DEPRECATED_WARNING \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define BENCHMARK_RESTORE_DEPRECATED_WARNING _Pragma("GCC diagnostic pop")

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BENCHMARK_DISALLOW_COPY_AND_ASSIGN(Type) \
  Type& operator=(const Type&) = delete;         \
  Type(const Type&) = delete
// NOLINTEND(bugprone-macro-parentheses)

// Keeps the statics of two plugins apart when -f 0 loads both, whatever flags built them.
#define BENCHRUN_GBENCH_LOCAL __attribute__((visibility("hidden")))
