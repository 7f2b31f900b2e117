// What a body or a fixture can ask for, besides states, by naming its type among its arguments.
#pragma once

#include <benchrun/abi.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <type_traits>

#include <benchrun/barriers.hpp>
#include <benchrun/detail/guard.hpp>
#include <benchrun/detail/param_text.hpp>
#include <benchrun/detail/stop_handler.hpp>

namespace benchrun {

// The values are the ABI's; `all` leaves room for more.
enum class Mode { thrpt, avgt, sample, ss, all = -1 };

// These end the benchmark from a fixture or a body. Without exceptions, they do not unwind the stack.
[[noreturn]] inline void skip(const char* reason) { detail::abandon(detail::Ending::skip, reason); }
[[noreturn]] inline void skip(const std::string& reason) { skip(reason.c_str()); }
[[noreturn]] inline void fail(const char* message) { detail::abandon(detail::Ending::failure, message); }
[[noreturn]] inline void fail(const std::string& message) { fail(message.c_str()); }

class Params {
 public:
  explicit Params(benchrun_context* context) : context_(context) {}

  // T is a number, bool, an enum or a string type. Each call parses text: keep it out of timed code.
  template <class T = std::string>
  T get(const char* name) const {
    const char* text = context_->param(context_, name);
    if (text == nullptr) refuse(name, "is not declared for this benchmark", "");
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      T value{};
      if (!detail::parse_value(text, value)) refuse(name, "does not fit the type it is read as: ", text);
      return value;
    } else {
      return T(text);
    }
  }

  template <class T = std::string>
  T get(const std::string& name) const {
    return get<T>(name.c_str());
  }

 private:
  [[noreturn, gnu::cold]] static void refuse(const char* name, const char* problem, const char* value) {
    char message[512];
    std::snprintf(message, sizeof message, "parameter '%.200s' %s%.200s", name, problem, value);
    fail(message);
  }

  benchrun_context* context_;
};

// Lets a body that spins or waits give up when the iteration ends.
class Control {
 public:
  explicit Control(benchrun_context* context) : context_(context), stop_flag_(context->stop_flag) {}

  bool stopping() const { return __atomic_load_n(stop_flag_, __ATOMIC_RELAXED) != 0; }
  // False in the untimed calls that a thread makes while others start or finish.
  bool timed() const { return (context_->batch_flags & BENCHRUN_BATCH_UNTIMED) == 0; }

  // For a body that sleeps; call it in a state's setup(). `wake` runs on another thread when stopping() has
  // become true, and perhaps again, until all calls have returned. `resume` then undoes it, if need be.
  template <class Wake, class Resume>
  void on_stop(Wake wake, Resume resume) const {
    detail::add_stop_handler(context_, static_cast<Wake&&>(wake), static_cast<Resume&&>(resume));
  }
  template <class Wake>
  void on_stop(Wake wake) const {
    on_stop(static_cast<Wake&&>(wake), [] {});
  }

 private:
  benchrun_context* context_;
  const std::uint32_t* stop_flag_;
};

// Indices start at 0. An ordinary benchmark is a group of one member with one thread.
struct ThreadInfo {
  int index, count;                      // this thread among all threads
  int group_index, group_count;          // its group among all groups
  int index_in_group, count_in_group;    // this thread within its group
  int member_index, member_count;        // its member among the group's members
  int index_in_member, count_in_member;  // this thread among that member's threads in the group

  explicit ThreadInfo(benchrun_context* context) : ThreadInfo(*context->thread) {}

 private:
  explicit ThreadInfo(const benchrun_thread_info& thread)
      : index(static_cast<int>(thread.index)),
        count(static_cast<int>(thread.count)),
        group_index(static_cast<int>(thread.group_index)),
        group_count(static_cast<int>(thread.group_count)),
        index_in_group(static_cast<int>(thread.index_in_group)),
        count_in_group(static_cast<int>(thread.count_in_group)),
        member_index(static_cast<int>(thread.member_index)),
        member_count(static_cast<int>(thread.member_count)),
        index_in_member(static_cast<int>(thread.index_in_member)),
        count_in_member(static_cast<int>(thread.count_in_member)) {}
};

// The settings in force, and how far the trial has come.
class RunInfo {
 public:
  struct Iterations {
    std::uint64_t count;
    std::chrono::nanoseconds time;  // zero in single-shot mode
    std::uint64_t batch_size;
  };

  explicit RunInfo(benchrun_context* context) : context_(context) {}

  const char* name() const { return context_->run_info->name; }
  Mode mode() const { return static_cast<Mode>(context_->run_info->mode); }
  int threads() const { return static_cast<int>(context_->thread->count); }
  int forks() const { return static_cast<int>(context_->run_info->forks); }
  int warmup_forks() const { return static_cast<int>(context_->run_info->warmup_forks); }
  bool sync_iterations() const { return context_->run_info->sync_iterations != 0; }
  bool cold() const {
    return context_->run_info->size > offsetof(benchrun_run_info, cold) && context_->run_info->cold != 0;
  }
  std::uint64_t ops_per_invocation() const { return context_->run_info->ops_per_invocation; }
  std::chrono::nanoseconds timeout() const {
    return std::chrono::nanoseconds(context_->run_info->timeout_ns);
  }
  std::chrono::nanoseconds time_unit() const {
    return std::chrono::nanoseconds(context_->run_info->time_unit_ns);
  }
  Iterations warmup() const { return from(*context_->run_info->warmup); }
  Iterations measurement() const { return from(*context_->run_info->measurement); }
  // Differs between forks, repeats under --seed, and is equal on both sides of a compared pair.
  std::uint64_t seed() const { return context_->run_info->seed; }

  bool warming_up() const { return (context_->batch_flags & BENCHRUN_BATCH_WARMUP) != 0; }
  // From 0, in warmup and again in measurement.
  int iteration() const { return static_cast<int>(context_->iteration_index); }

 private:
  static Iterations from(const benchrun_iteration_settings& settings) {
    return {settings.count, std::chrono::nanoseconds(settings.time_ns), settings.batch_size};
  }

  benchrun_context* context_;
};

// A benchmark whose body or fixtures take this is scored by the time that its calls add, such as a device's.
class ManualTime {
 public:
  explicit ManualTime(benchrun_context* context) : context_(context) {}

  void add(std::chrono::duration<double, std::nano> elapsed) const {
    context_->add_manual_time(context_, elapsed.count());
  }

 private:
  benchrun_context* context_;
};

// What follows `--` on the command line. It can be made anywhere, in a suite's declaration too.
class Args {
 public:
  Args() : begin_(detail::loading_host->args), end_(begin_) {
    while (*end_ != nullptr) ++end_;
  }
  explicit Args(benchrun_context*) : Args() {}

  const char* const* begin() const { return begin_; }
  const char* const* end() const { return end_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  bool empty() const { return begin_ == end_; }
  const char* operator[](std::size_t index) const {
    if (index >= size()) fail("too few plugin arguments: give them after -- on the command line");
    return begin_[index];
  }

 private:
  const char* const* begin_;
  const char* const* end_;
};

}  // namespace benchrun
