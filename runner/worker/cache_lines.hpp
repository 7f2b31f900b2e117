#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

// The instructions that write a cache line back to memory, and drop it from the caches of all CPUs.
namespace benchrun::runner {

#if defined(__x86_64__)

inline constexpr bool can_flush_lines = true;

[[gnu::noinline]] inline void flush_lines(std::uintptr_t start, std::uintptr_t end) {
  // The older instruction waits for each line.
  static const bool has_clflushopt = [] {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & bit_CLFLUSHOPT) != 0;
  }();
  if (has_clflushopt) {
    for (; start < end; start += 64) asm volatile("clflushopt (%0)" : : "r"(start) : "memory");
  } else {
    for (; start < end; start += 64) asm volatile("clflush (%0)" : : "r"(start) : "memory");
  }
}

inline void await_flushes() { asm volatile("mfence" : : : "memory"); }

#elif defined(__aarch64__)

inline constexpr bool can_flush_lines = true;

[[gnu::noinline]] inline void flush_lines(std::uintptr_t start, std::uintptr_t end) {
  static const std::uintptr_t line_bytes = [] {
    std::uint64_t cache_type = 0;
    asm volatile("mrs %0, ctr_el0" : "=r"(cache_type));
    return std::uintptr_t{4} << (cache_type >> 16 & 15);
  }();
  for (; start < end; start += line_bytes) asm volatile("dc civac, %0" : : "r"(start) : "memory");
}

inline void await_flushes() { asm volatile("dsb sy" : : : "memory"); }

#else

inline constexpr bool can_flush_lines = false;
inline void flush_lines(std::uintptr_t, std::uintptr_t) {}
inline void await_flushes() {}

#endif

}  // namespace benchrun::runner
