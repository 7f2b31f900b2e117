// Reads the argument types of bodies and fixtures.
#pragma once

#include <type_traits>

#include <benchrun/arguments.hpp>

namespace benchrun::detail {

template <class... T>
struct Types {};

// Only their types are used.
template <class... A, class... B>
Types<A..., B...> operator+(Types<A...>, Types<B...>) {
  return {};
}

template <class T>
using Bare = std::remove_cv_t<std::remove_reference_t<T>>;

template <class T, class... Among>
constexpr bool holds(Types<Among...>) {
  return (std::is_same_v<T, Bare<Among>> || ...);
}

template <class T>
inline constexpr bool is_supplied_by_harness =
    holds<Bare<T>>(Types<Params, Blackhole, Control, ThreadInfo, RunInfo, ManualTime, Args>{});

template <class Function, class = void>
struct Signature {
  static constexpr bool known = false;
  using Arguments = Types<>;
};

template <class R, class... A, bool NoExcept>
struct Signature<R (*)(A...) noexcept(NoExcept)> {
  static constexpr bool known = true;
  using Arguments = Types<A...>;
  using Object = Types<>;
};

template <class R, class C, class... A, bool NoExcept>
struct Signature<R (C::*)(A...) noexcept(NoExcept)> : Signature<R (*)(A...)> {
  using Class = C;
  using Object = Types<C&>;
};

template <class R, class C, class... A, bool NoExcept>
struct Signature<R (C::*)(A...) const noexcept(NoExcept)> : Signature<R (C::*)(A...)> {};

template <class Callable>
struct Signature<Callable, std::void_t<decltype(&Callable::operator())>>
    : Signature<decltype(&Callable::operator())> {};

template <class Callable>
using ArgumentsOf = typename Signature<Callable>::Arguments;

// A plain or member function as a type, so that calls to it are direct. A member's object is a state.
template <auto Function, class Object = typename Signature<decltype(Function)>::Object,
          class Arguments = ArgumentsOf<decltype(Function)>>
struct Direct;

template <auto Function, class... A>
struct Direct<Function, Types<>, Types<A...>> {
  [[gnu::always_inline]] decltype(auto) operator()(A... arguments) const {
    return Function(static_cast<A&&>(arguments)...);
  }
};

template <auto Function, class C, class... A>
struct Direct<Function, Types<C>, Types<A...>> {
  [[gnu::always_inline]] decltype(auto) operator()(C object, A... arguments) const {
    typename Signature<decltype(Function)>::Class& owner = object;
    return (owner.*Function)(static_cast<A&&>(arguments)...);
  }
};

template <class Callable, class... A>
[[gnu::always_inline]] inline void call_and_consume(Callable& callable, A&&... arguments) {
  if constexpr (std::is_void_v<decltype(callable(static_cast<A&&>(arguments)...))>) {
    callable(static_cast<A&&>(arguments)...);
  } else {
    Blackhole::consume(callable(static_cast<A&&>(arguments)...));
  }
}

}  // namespace benchrun::detail
