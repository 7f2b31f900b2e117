// Keeps the optimiser from deleting or precomputing the work under test.
#pragma once

#include <cstdint>
#include <type_traits>

#if defined(__x86_64__)
#define BENCHRUN_DETAIL_FLOAT_REGISTER "x"
#elif defined(__aarch64__)
#define BENCHRUN_DETAIL_FLOAT_REGISTER "w"
#else
#define BENCHRUN_DETAIL_FLOAT_REGISTER "m"
#endif

namespace benchrun {
namespace detail {

// Raised whenever a barrier or the timed loop changes its cost, so that old results are not trusted blindly.
inline constexpr std::uint32_t barrier_version = 1;

template <class T>
constexpr bool fits_integer_register() {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>) {
    return sizeof(T) <= sizeof(void*);
  } else {
    return false;
  }
}

template <class T>
inline constexpr bool fits_float_register =
    std::is_same_v<std::remove_cv_t<T>, float> || std::is_same_v<std::remove_cv_t<T>, double>;

}  // namespace detail

// A sink for results. Take it as an argument, or call Blackhole::consume directly.
struct Blackhole {
  // The value must be computed, and all earlier stores made. Nothing is copied or changed.
  template <class T>
  [[gnu::always_inline]] static void consume(const T& value) {
    if constexpr (detail::fits_integer_register<T>()) {
      const std::remove_cv_t<T> held = value;
      asm volatile("" : : "r"(held) : "memory");
    } else if constexpr (detail::fits_float_register<T>) {
      const std::remove_cv_t<T> held = value;
      asm volatile("" : : BENCHRUN_DETAIL_FLOAT_REGISTER(held) : "memory");
    } else {
      asm volatile("" : : "r"(__builtin_addressof(value)) : "memory");
    }
  }
};

// Returns its argument, about which the optimiser then knows nothing. Numbers and pointers come back by
// value, other named objects by reference, and temporaries are moved.
template <class T, std::enable_if_t<std::is_scalar_v<T>, int> = 0>
[[nodiscard, gnu::always_inline]] inline std::remove_cv_t<T> opaque(const T& value) {
  std::remove_cv_t<T> hidden = value;
  if constexpr (detail::fits_integer_register<T>()) {
    asm volatile("" : "+r"(hidden));
  } else if constexpr (detail::fits_float_register<T>) {
    asm volatile("" : "+" BENCHRUN_DETAIL_FLOAT_REGISTER(hidden));
  } else {
    asm volatile("" : : "r"(&hidden) : "memory");
  }
  return hidden;
}

template <class T, std::enable_if_t<!std::is_scalar_v<std::remove_reference_t<T>>, int> = 0>
[[gnu::always_inline]] inline T opaque(T&& object) {
  auto* address = __builtin_addressof(object);
  asm volatile("" : "+r"(address) : : "memory");
  return static_cast<T&&>(*address);
}

// Burns time in proportion to `tokens`, a few cycles each, without touching shared memory.
inline void consume_cpu(std::uint64_t tokens) {
  // Each call continues the last one's chain; otherwise the processor would overlap short calls.
  // In this model a plugin reaches it without a call, as a program does.
  [[gnu::tls_model("initial-exec")]] static thread_local std::uint64_t carried = 1;
  std::uint64_t chain = carried;
  for (; tokens != 0; --tokens) {
    chain = chain * 0x9E3779B97F4A7C15U + 1;
    asm volatile("" : "+r"(chain));
  }
  carried = chain;
}

}  // namespace benchrun
