// Describes C++ state types to the runner, and supplies arguments by their type.
#pragma once

#include <benchrun/abi.h>

#include <new>
#include <string_view>
#include <type_traits>

#include <benchrun/detail/fixtures.hpp>
#include <benchrun/detail/guard.hpp>
#include <benchrun/detail/storage.hpp>
#include <benchrun/state.hpp>

namespace benchrun::detail {

template <class State>
BENCHRUN_DETAIL_LOCAL const benchrun_state* state_type();

template <class Argument>
decltype(auto) supply([[maybe_unused]] benchrun_context* context) {
  using T = Bare<Argument>;
  if constexpr (std::is_same_v<T, Blackhole>) {
    return Blackhole{};
  } else if constexpr (is_supplied_by_harness<T>) {
    return T(context);
  } else {
    return *static_cast<T*>(context->state(context, state_type<T>()));
  }
}

template <class Tag, class State, class... A>
void call_fixture([[maybe_unused]] benchrun_context* context, [[maybe_unused]] void* instance, Types<A...>) {
  if constexpr (Fixture<State, Tag>::exists) Tag::call(*static_cast<State*>(instance), supply<A>(context)...);
}

template <class Tag, class State>
void call_fixture(benchrun_context* context, void* instance) {
  call_fixture<Tag, State>(context, instance, typename Fixture<State, Tag>::Arguments{});
}

template <class State>
void build_state(benchrun_context* context, void* memory) {
  static_assert(std::is_default_constructible_v<State> && !std::is_array_v<State>,
                "benchrun: a state must be default-constructible; do the rest of its work in setup()");
  if constexpr (std::is_default_constructible_v<State>) ::new (memory) State();
  call_fixture<Setup, State>(context, memory);
}

template <class State>
void destroy_state(benchrun_context* context, void* instance) {
  call_fixture<Teardown, State>(context, instance);
  static_cast<State*>(instance)->~State();
}

template <benchrun_fixture Work>
void guarded_entry(benchrun_context* context, void* data) {
  run_guarded(context, Work, data);
}

template <class Tag, class State>
constexpr benchrun_fixture optional_fixture() {
  if constexpr (Fixture<State, Tag>::exists) {
    return guarded_entry<call_fixture<Tag, State>>;
  } else {
    return nullptr;
  }
}

template <class State, class = void>
struct ScopeMember {
  using Pointer = void;
};
template <class State>
struct ScopeMember<State, std::enable_if_t<std::is_same_v<Bare<decltype(State::scope)>, Scope>>> {
  using Pointer = decltype(&State::scope);
};

template <class State, class = void>
inline constexpr bool declares_counters = false;
template <class State>
inline constexpr bool declares_counters<State, std::void_t<decltype(&State::declare_counters)>> = true;

template <class State>
constexpr Scope scope_of() {
  if constexpr (std::is_same_v<typename ScopeMember<State>::Pointer, const Scope*>) {
    return State::scope;
  } else {
    return Scope::thread;
  }
}

// Works without RTTI: the compiler spells the type as "[with T = name]" or "[T = name]".
template <class T>
const char* decorated_name() {
  return __PRETTY_FUNCTION__;
}

[[gnu::cold, gnu::noinline]] inline const char* keep_type_name(std::string_view decorated) {
  decorated.remove_prefix(decorated.find("T = ") + 4);
  decorated.remove_suffix(1);
  for (const std::string_view unnamed : {"{anonymous}::", "(anonymous namespace)::"}) {
    if (decorated.substr(0, unnamed.size()) == unnamed) decorated.remove_prefix(unnamed.size());
  }
  return keep(decorated);
}

template <class... A>
void list_states([[maybe_unused]] List<benchrun_state>& list, Types<A...>) {
  [[maybe_unused]] const auto add = [&list](auto* type) {
    using T = std::remove_pointer_t<decltype(type)>;
    if constexpr (!is_supplied_by_harness<T>) list.push(state_type<T>());
  };
  (add(static_cast<Bare<A>*>(nullptr)), ...);
}

template <class State>
[[gnu::cold]] const benchrun_state* describe_state() {
  using ScopePointer = typename ScopeMember<State>::Pointer;
  static_assert(std::is_void_v<ScopePointer> || std::is_same_v<ScopePointer, const Scope*>,
                "benchrun: a state's scope must be static constexpr");
  static_assert(!is_out_of_reach<State, ScopeName> && !is_out_of_reach<State, DeclareCounters>,
                "benchrun: a state's scope and declare_counters must be public, and not overloaded");
  List<benchrun_state> dependencies;
  list_states(dependencies, FixtureArguments<State>{});
  List<benchrun_counter> counters;
  if constexpr (declares_counters<State>) {
    static_assert(scope_of<State>() == Scope::thread, "benchrun: only a thread state can have counters");
    Counters<State> declared(counters);
    State::declare_counters(declared);
  }
  return new benchrun_state{sizeof(benchrun_state),
                            keep_type_name(decorated_name<State>()),
                            sizeof(State),
                            alignof(State),
                            dependencies.begin(),
                            counters.begin(),
                            guarded_entry<build_state<State>>,
                            guarded_entry<destroy_state<State>>,
                            optional_fixture<SetupIteration, State>(),
                            optional_fixture<TeardownIteration, State>(),
                            nullptr,
                            static_cast<std::uint32_t>(scope_of<State>()),
                            0};
}

[[noreturn, gnu::cold]] inline void refuse_namesakes(const benchrun_state& type) {
  char message[400];
  std::snprintf(message, sizeof message,
                "two source files have different states named '%.200s', which the linker takes for one; put "
                "each in an unnamed namespace",
                type.name);
  fail(message);
}

// `Body` belongs to one source file, so this sees that file's own idea of each state. Namesakes of equal size
// cannot be told apart.
template <class Body, class... State>
void check_for_namesakes(Types<State...>) {
  ((state_type<State>()->instance_size != sizeof(State) ? refuse_namesakes(*state_type<State>()) : void()),
   ...);
}

template <class State>
const benchrun_state* state_type() {
  static const benchrun_state* const type = describe_state<State>();
  return type;
}

}  // namespace benchrun::detail
