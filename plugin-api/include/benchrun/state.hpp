// What a state can declare about itself.
#pragma once

#include <benchrun/abi.h>

#include <string_view>
#include <type_traits>

#include <benchrun/detail/storage.hpp>

namespace benchrun {

// Who shares one instance: `static constexpr auto scope = benchrun::Scope::benchmark;`
enum class Scope { thread, group, benchmark };

// Gives one field cache lines of its own. Two lines, because processors fetch them in pairs.
template <class T>
struct alignas(alignof(T) > 128 ? alignof(T) : 128) Padded {
  T value{};

  T& operator*() { return value; }
  const T& operator*() const { return value; }
  T* operator->() { return &value; }
  const T* operator->() const { return &value; }
};

// Passed to `static void declare_counters(benchrun::Counters<State>&)`, if a thread state has one.
template <class State>
class Counters {
 public:
  explicit Counters(detail::List<benchrun_counter>& list) : list_(list) {}

  // Scored like the benchmark itself: per time in thrpt, time per count in avgt.
  template <class Number, class Owner>
  Counters& operations(std::string_view name, Number Owner::*field) {
    return add<Number>(name, field, BENCHRUN_COUNTER_OPERATIONS);
  }

  // The plain count, summed over threads, iterations and forks.
  template <class Number, class Owner>
  Counters& events(std::string_view name, Number Owner::*field) {
    return add<Number>(name, field, BENCHRUN_COUNTER_EVENTS);
  }

 private:
  template <class Number>
  Counters& add(std::string_view name, Number State::*field, std::uint32_t kind) {
    static_assert(std::is_arithmetic_v<Number>, "benchrun: a counter must be a plain number");
    using Field = Number State::*;
    list_.push(new benchrun_counter{
        sizeof(benchrun_counter), detail::keep(name),
        [](const benchrun_counter* self, const void* instance) {
          return static_cast<double>(static_cast<const State*>(instance)->**static_cast<Field*>(self->data));
        },
        [](const benchrun_counter* self, void* instance, double value) {
          static_cast<State*>(instance)->**static_cast<Field*>(self->data) = static_cast<Number>(value);
        },
        new Field(field), kind, 0});
    return *this;
  }

  detail::List<benchrun_counter>& list_;
};

}  // namespace benchrun
