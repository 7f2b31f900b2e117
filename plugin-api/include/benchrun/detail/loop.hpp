// The timed loop of an ordinary body.
#pragma once

#include <benchrun/abi.h>

#include <cstdint>

#include <benchrun/detail/state_types.hpp>

namespace benchrun::detail {

// Makes states be read afresh on every call, and hides the count, so that calls are never merged or unrolled.
[[gnu::always_inline]] inline bool more_calls(std::uint64_t& left) {
  asm volatile("" : "+r"(left) : : "memory");
  return --left != 0;
}

// A function of its own, so that the loop's place in the cache line depends on the body alone.
template <class Body, class... A>
[[gnu::noinline, gnu::aligned(64)]] void repeat(std::uint64_t calls, Body& body, A&... arguments) {
  do {
    call_and_consume(body, arguments...);
  } while (more_calls(calls));
}

// Makes one call, or if it may `go_on`, as many as fit before the flag is raised. Returns how many.
template <class Body, class... A>
[[gnu::noinline, gnu::aligned(64)]] std::uint64_t repeat_until(const std::uint32_t* stop_flag, bool go_on,
                                                               Body& body, A&... arguments) {
  static const std::uint32_t raised = 1;
  if (!go_on) stop_flag = &raised;
  std::uint64_t calls = 0;
  do {
    call_and_consume(body, arguments...);
    ++calls;
    asm volatile("" : "+r"(calls), "+r"(stop_flag) : : "memory");
  } while (__atomic_load_n(stop_flag, __ATOMIC_RELAXED) == 0);
  return calls;
}

template <class... State>
void setup_invocation([[maybe_unused]] benchrun_context* context, Types<State...>) {
  (call_fixture<SetupInvocation, State>(context, &supply<State>(context)), ...);
}

inline void teardown_invocation(benchrun_context*, Types<>) {}

template <class First, class... Rest>
void teardown_invocation(benchrun_context* context, Types<First, Rest...>) {
  teardown_invocation(context, Types<Rest...>{});
  call_fixture<TeardownInvocation, First>(context, &supply<First>(context));
}

template <class Arguments>
constexpr std::uint32_t flags_for() {
  std::uint32_t flags = 0;
  if (any_invocation_fixture(StatesOf<Arguments>{})) flags |= BENCHRUN_OWN_SPANS;
  if (reaches<Control, Arguments>) flags |= BENCHRUN_POLLS_STOP_FLAG;
  if (reaches<ManualTime, Arguments>) flags |= BENCHRUN_MANUAL_TIME;
  return flags;
}

// How one type of body is run. benchrun::fresh has a specialisation.
template <class Body>
struct Loop {
  using Arguments = ArgumentsOf<Body>;
  static constexpr std::uint32_t flags = flags_for<Arguments>();
  static constexpr std::uint64_t max_batch_calls = (flags & BENCHRUN_OWN_SPANS) != 0 ? 1 : 0;
  static constexpr std::uint64_t max_batch_ns = 0;

  static void run(benchrun_context* context, void* body) {
    static_assert(std::is_class_v<Body>,
                  "benchrun: register a function as suite.add<function>(name), so that it can be inlined");
    static_assert(!std::is_class_v<Body> || Signature<Body>::known,
                  "benchrun: a body's arguments are supplied by type, so they cannot be auto or overloaded");
    if constexpr (Signature<Body>::known) with(context, *static_cast<Body*>(body), Arguments{});
  }

 private:
  template <class... A>
  static void with(benchrun_context* context, Body& body, Types<A...>) {
    pull_batches(context, body, supply<A>(context)...);
  }

  template <class... A>
  static void pull_batches(benchrun_context* context, Body& body, A&&... arguments) {
    for (std::uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
      if constexpr ((flags & BENCHRUN_OWN_SPANS) != 0) {
        setup_invocation(context, StatesOf<Arguments>{});
        context->start_clock(context);
        repeat(calls, body, arguments...);
        context->stop_clock(context);
        teardown_invocation(context, StatesOf<Arguments>{});
      } else if constexpr ((flags & BENCHRUN_POLLS_STOP_FLAG) != 0) {
        const bool go_on = (context->batch_flags & BENCHRUN_BATCH_UNTIL_STOP) != 0;
        calls = repeat_until(context->stop_flag, go_on, body, arguments...);
      } else {
        repeat(calls, body, arguments...);
      }
    }
  }
};

}  // namespace benchrun::detail
