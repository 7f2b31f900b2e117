// Bodies that use up their input.
#pragma once

#include <benchrun/abi.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include <benchrun/detail/loop.hpp>

namespace benchrun {

template <class Make, class Body>
struct Fresh {
  Make make;
  Body body;
};

// Gives every call of `body` an input of its own, as its first argument. Inputs are made by `make` in
// batches, and destroyed, outside the clock. Both take further arguments by type, as any body does.
template <class Make, class Body>
Fresh<Make, Body> fresh(Make make, Body body) {
  return {static_cast<Make&&>(make), static_cast<Body&&>(body)};
}

namespace detail {

// A thread state, so that running the loop allocates nothing of its own.
template <class Input>
struct FreshInputs {
  static constexpr std::size_t room = (std::size_t{256} << 10) / sizeof(Input);
  static constexpr std::size_t capacity = room < 1 ? 1 : room > 1024 ? 1024 : room;

  alignas(Input) unsigned char memory[capacity * sizeof(Input)];
};

template <class Input, class Arguments>
struct AfterInput {
  using Taken = Input&;
  using Rest = Types<>;
  using Passed = Input&;
};

template <class Input, class First, class... Others>
struct AfterInput<Input, Types<First, Others...>> {
  using Taken = First;
  using Rest = Types<Others...>;
  using Passed = std::conditional_t<std::is_rvalue_reference_v<First>, Input&&, Input&>;
};

template <class Make, class... A>
Bare<std::invoke_result_t<Make&, Bare<A>&...>> made_by(Types<A...>);

template <class Passed, class Input, class Body, class... A>
[[gnu::noinline, gnu::aligned(64)]] void repeat_on(Input* input, std::uint64_t calls, Body& body,
                                                   A&... arguments) {
  do {
    call_and_consume(body, static_cast<Passed>(*input++), arguments...);
  } while (more_calls(calls));
}

template <class Make, class Body>
struct Loop<Fresh<Make, Body>> {
  using Input = decltype(made_by<Make>(ArgumentsOf<Make>{}));
  using Split = AfterInput<Input, ArgumentsOf<Body>>;
  using Arguments = decltype(ArgumentsOf<Make>{} + typename Split::Rest{} + Types<FreshInputs<Input>&>{});

  static constexpr std::uint32_t flags = flags_for<Arguments>() | BENCHRUN_OWN_SPANS;
  static constexpr std::uint64_t max_batch_calls =
      any_invocation_fixture(StatesOf<Arguments>{}) ? 1 : FreshInputs<Input>::capacity;
  // Short enough for the inputs to be still in the cache, as they would be straight after being made.
  static constexpr std::uint64_t max_batch_ns = 50'000;

  static void run(benchrun_context* context, void* data) {
    static_assert(
        Signature<Make>::known,
        "benchrun: the arguments of `make` are supplied by type, so they cannot be auto or overloaded");
    static_assert(std::is_class_v<Body>,
                  "benchrun: wrap a fresh body in a lambda, so that it can be inlined");
    static_assert(std::is_same_v<Bare<typename Split::Taken>, Input>,
                  "benchrun: a fresh body's first argument is what `make` returns");
    static_assert(std::is_reference_v<typename Split::Taken> || std::is_trivially_copyable_v<Input>,
                  "benchrun: take a fresh input by reference, or its copy and destructor would be timed");
    auto& fresh = *static_cast<Fresh<Make, Body>*>(data);
    auto* inputs = reinterpret_cast<Input*>(supply<FreshInputs<Input>>(context).memory);
    for (std::uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
      setup_invocation(context, StatesOf<Arguments>{});
      make_inputs(context, fresh.make, inputs, calls, ArgumentsOf<Make>{});
      time_calls(context, fresh.body, std::launder(inputs), calls, typename Split::Rest{});
      for (std::uint64_t i = 0; i < calls; ++i) std::launder(inputs + i)->~Input();
      teardown_invocation(context, StatesOf<Arguments>{});
    }
  }

 private:
  template <class... A>
  static void make_inputs([[maybe_unused]] benchrun_context* context, Make& make, Input* inputs,
                          std::uint64_t count, Types<A...>) {
    [&](auto&&... arguments) {
      for (std::uint64_t i = 0; i < count; ++i)
        ::new (static_cast<void*>(inputs + i)) Input(make(arguments...));
    }(supply<A>(context)...);
  }

  template <class... A>
  static void time_calls(benchrun_context* context, Body& body, Input* inputs, std::uint64_t calls,
                         Types<A...>) {
    [&](auto&&... arguments) {
      context->start_clock(context);
      repeat_on<typename Split::Passed>(inputs, calls, body, arguments...);
      context->stop_clock(context);
    }(supply<A>(context)...);
  }
};

}  // namespace detail
}  // namespace benchrun
