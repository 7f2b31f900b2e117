// DoNotOptimize and ClobberMemory. Each type gets exactly one constraint: given a choice, compilers copy
// large values and have changed floating-point ones.
#pragma once

#include <atomic>
#include <type_traits>
#include <utility>

#include "export.h"
#include "macros.h"

#if defined(__x86_64__)
#define BENCHRUN_GBENCH_FLOAT_REGISTER "x"
#elif defined(__aarch64__)
#define BENCHRUN_GBENCH_FLOAT_REGISTER "w"
#else
#define BENCHRUN_GBENCH_FLOAT_REGISTER "m"
#endif

namespace benchmark {
namespace benchrun_detail {

struct InRegister {};
struct InFloatRegister {};
struct InMemory {};

template <class T, class Plain = typename std::remove_const<T>::type>
using PlaceOf = typename std::conditional<
    std::is_same<Plain, float>::value || std::is_same<Plain, double>::value, InFloatRegister,
    typename std::conditional<std::is_integral<T>::value || std::is_enum<T>::value ||
                                  std::is_pointer<T>::value,
                              InRegister, InMemory>::type>::type;

template <class T>
inline BENCHMARK_ALWAYS_INLINE void escape(T& value, InRegister) {
  __asm__ __volatile__("" : "+r"(value) : : "memory");
}

template <class T>
inline BENCHMARK_ALWAYS_INLINE void escape(const T& value, InRegister) {
  __asm__ __volatile__("" : : "r"(value) : "memory");
}

template <class T>
inline BENCHMARK_ALWAYS_INLINE void escape(T& value, InFloatRegister) {
  __asm__ __volatile__("" : "+" BENCHRUN_GBENCH_FLOAT_REGISTER(value) : : "memory");
}

template <class T>
inline BENCHMARK_ALWAYS_INLINE void escape(const T& value, InFloatRegister) {
  __asm__ __volatile__("" : : BENCHRUN_GBENCH_FLOAT_REGISTER(value) : "memory");
}

template <class T>
inline BENCHMARK_ALWAYS_INLINE void escape(T& value, InMemory) {
  __asm__ __volatile__("" : : "r"(__builtin_addressof(value)) : "memory");
}

}  // namespace benchrun_detail

namespace internal {

inline void UseCharPointer(const volatile char* address) {
  __asm__ __volatile__("" : : "r"(address) : "memory");
}

}  // namespace internal

template <class T>
inline BENCHMARK_ALWAYS_INLINE void DoNotOptimize(T&& value) {
  benchrun_detail::escape(value, benchrun_detail::PlaceOf<typename std::remove_reference<T>::type>());
}

// Without this one, DoNotOptimize<int>(x) would take x for a constant.
template <class T>
inline BENCHMARK_ALWAYS_INLINE void DoNotOptimize(T& value) {
  benchrun_detail::escape(value, benchrun_detail::PlaceOf<T>());
}

template <class T>
inline BENCHMARK_ALWAYS_INLINE void DoNotOptimize(const T& value) {
  benchrun_detail::escape(value, benchrun_detail::PlaceOf<T>());
}

inline BENCHMARK_ALWAYS_INLINE void ClobberMemory() { __asm__ __volatile__("" : : : "memory"); }

}  // namespace benchmark
