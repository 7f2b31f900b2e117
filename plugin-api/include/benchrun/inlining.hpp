// Decides whether one call is inlined, without touching the function's declaration.
#pragma once

#if defined(__clang__)
#define BENCHRUN_DETAIL_OUT_OF_LINE gnu::noinline
#define BENCHRUN_DETAIL_ABSORBING gnu::always_inline, gnu::flatten
#else
#define BENCHRUN_DETAIL_OUT_OF_LINE gnu::noipa
// GCC ignores flatten beside always_inline, but inlines a static function that is called once.
#define BENCHRUN_DETAIL_ABSORBING gnu::flatten
#endif

namespace benchrun {

// never_inline<function>(arguments...) always makes a real call, even to a function that does nothing.
template <auto Function, class... A>
[[BENCHRUN_DETAIL_OUT_OF_LINE]] decltype(auto) never_inline(A&&... arguments) {
  asm volatile("" : : : "memory");
  return Function(static_cast<A&&>(arguments)...);
}

template <class Callable>
[[BENCHRUN_DETAIL_OUT_OF_LINE]] decltype(auto) never_inline(Callable&& callable) {
  asm volatile("" : : : "memory");
  return callable();
}

// always_inline<function>(arguments...) inlines a function whose definition is visible, whatever its size.
// GCC promises that for one such call to a function in each source file, and inlines what it calls as well.
template <auto Function, class... A>
[[BENCHRUN_DETAIL_ABSORBING]] static inline decltype(auto) always_inline(A&&... arguments) {
  return Function(static_cast<A&&>(arguments)...);
}

}  // namespace benchrun
