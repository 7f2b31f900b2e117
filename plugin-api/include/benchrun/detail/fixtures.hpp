// Finds a state's optional members, and what they depend on.
#pragma once

#include <type_traits>

#include <benchrun/detail/signature.hpp>

namespace benchrun::detail {

// A fixture that exists but cannot be called must be an error, never silently left out. To see a private,
// overloaded or template member, mix the state with a class that has the same name: it is then ambiguous.
template <class State, class Decoy, bool = std::is_class_v<State> && !std::is_final_v<State>>
struct Mixed : Decoy {};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-virtual-dtor"
template <class State, class Decoy>
struct Mixed<State, Decoy, true> : State, Decoy {};
#pragma GCC diagnostic pop

#define BENCHRUN_DETAIL_MEMBER(Tag, member)               \
  struct Tag {                                            \
    struct Decoy {                                        \
      int member;                                         \
    };                                                    \
    template <class State>                                \
    static auto pointer(int) -> decltype(&State::member); \
    template <class State>                                \
    static void pointer(...);                             \
    template <class State, class... A>                    \
    static void call(State& state, A&&... arguments) {    \
      state.member(arguments...);                         \
    }                                                     \
  }

BENCHRUN_DETAIL_MEMBER(Setup, setup);
BENCHRUN_DETAIL_MEMBER(Teardown, teardown);
BENCHRUN_DETAIL_MEMBER(SetupIteration, setup_iteration);
BENCHRUN_DETAIL_MEMBER(TeardownIteration, teardown_iteration);
BENCHRUN_DETAIL_MEMBER(SetupInvocation, setup_invocation);
BENCHRUN_DETAIL_MEMBER(TeardownInvocation, teardown_invocation);
BENCHRUN_DETAIL_MEMBER(ScopeName, scope);
BENCHRUN_DETAIL_MEMBER(DeclareCounters, declare_counters);
#undef BENCHRUN_DETAIL_MEMBER

template <class State, class Tag>
using MemberPointer = decltype(Tag::template pointer<State>(0));

template <class State, class Tag>
inline constexpr bool is_out_of_reach = std::is_void_v<MemberPointer<State, Tag>>&&
    std::is_void_v<MemberPointer<Mixed<State, typename Tag::Decoy>, Tag>>;

template <class State, class Tag>
struct Fixture {
  using Pointer = MemberPointer<State, Tag>;
  using Arguments = ArgumentsOf<Pointer>;
  static constexpr bool exists = Signature<Pointer>::known;
  static constexpr bool sound = exists || (std::is_void_v<Pointer> && !is_out_of_reach<State, Tag>);
};

template <class State>
using FixtureArguments = decltype(typename Fixture<State, Setup>::Arguments{} +
                                  typename Fixture<State, Teardown>::Arguments{} +
                                  typename Fixture<State, SetupIteration>::Arguments{} +
                                  typename Fixture<State, TeardownIteration>::Arguments{} +
                                  typename Fixture<State, SetupInvocation>::Arguments{} +
                                  typename Fixture<State, TeardownInvocation>::Arguments{});

// Adds the states among the arguments to `Done`, each after its dependencies. `Path` leads to them.
template <class Done, class Path>
Done with_states(Done, Path, Types<>) {
  return {};
}

template <class Done, class Path, class First, class... Rest>
auto with_states(Done done, Path path, Types<First, Rest...>) {
  using State = Bare<First>;
  if constexpr (is_supplied_by_harness<State> || holds<State>(Done{}) || holds<State>(Path{})) {
    return with_states(done, path, Types<Rest...>{});
  } else {
    const auto before = with_states(done, path + Types<State>{}, FixtureArguments<State>{});
    return with_states(before + Types<State>{}, path, Types<Rest...>{});
  }
}

// Every state that a list of arguments reaches, in the order of setup.
template <class Arguments>
using StatesOf = decltype(with_states(Types<>{}, Types<>{}, Arguments{}));

// Assertions stand in functions that return nothing, where a failed one causes no further errors.
template <class Path, class... A>
void check_arguments(Types<A...>);

template <class Path, class Argument>
void check_argument() {
  using State = Bare<Argument>;
  if constexpr (!is_supplied_by_harness<State>) {
    constexpr bool in_cycle = holds<State>(Path{});
    static_assert(!in_cycle, "benchrun: these states depend on each other in a cycle");
    constexpr bool by_reference = std::is_lvalue_reference_v<Argument>;
    static_assert(by_reference, "benchrun: take a state by reference; a copy would be made on every call");
    constexpr bool callable =
        Fixture<State, Setup>::sound && Fixture<State, Teardown>::sound &&
        Fixture<State, SetupIteration>::sound && Fixture<State, TeardownIteration>::sound &&
        Fixture<State, SetupInvocation>::sound && Fixture<State, TeardownInvocation>::sound;
    static_assert(
        callable,
        "benchrun: a fixture must be one public member function, not overloaded and not a template");
    if constexpr (!in_cycle) check_arguments<decltype(Path{} + Types<State>{})>(FixtureArguments<State>{});
  }
}

template <class Path, class... A>
void check_arguments(Types<A...>) {
  (check_argument<Path, A>(), ...);
}

template <class T, class... State>
constexpr bool any_fixture_takes(Types<State...>) {
  return (holds<T>(FixtureArguments<State>{}) || ...);
}

// Whether a body with these arguments, or a fixture of one of its states, takes a T.
template <class T, class Arguments>
inline constexpr bool reaches = holds<T>(Arguments{}) || any_fixture_takes<T>(StatesOf<Arguments>{});

template <class... State>
constexpr bool any_invocation_fixture(Types<State...>) {
  return ((Fixture<State, SetupInvocation>::exists || Fixture<State, TeardownInvocation>::exists) || ...);
}

}  // namespace benchrun::detail
