// One thread's part in measuring a benchmark: how often its function is called, and with what kind of loop.
#pragma once

#include <exception>
#include <string>

#include "instance.h"
#include "metrics.h"

namespace benchmark {
namespace benchrun_detail {

constexpr const char* exception_prefix = "exception: ";
constexpr const char* other_exception = "an exception that is not a std::exception";

// No exception may reach the runner. Returns the message of one, or nothing.
template <class Action>
std::string thrown_by(Action action) {
#if defined(__cpp_exceptions)
  try {
    action();
  } catch (const std::exception& error) {
    return std::string(exception_prefix) + error.what();
  } catch (...) {
    return other_exception;
  }
#else
  action();
#endif
  return {};
}

class Trial {
 public:
  // `by_hand` says that the results are for a program that was started by hand.
  Trial(benchrun_context& context, const Instance& instance, ThreadSync& sync, bool by_hand)
      : context_(context),
        instance_(instance),
        family_(instance.family()),
        sync_(sync),
        by_hand_(by_hand),
        clocks_(context,
                family_.process_time ? CpuClock::process
                : by_hand            ? CpuClock::thread
                                     : CpuClock::none,
                family_.manual_time) {}

  void run() {
    if (has_ended() || !can_be_measured()) return;
    if (instance_.iterations > 0) {
      call_once_per_batch(instance_.iterations, 0);
    } else {
      const Loop first = call(Loop::Kind::open, 0);
      if (first.kind() != Loop::Kind::open) {
        const IterationCount made = first.kind() == Loop::Kind::counted ? first.unreported() : 0;
        call_once_per_batch(batches_are_measured(context_) || is_cold(context_) ? 0 : rehearse(), made);
      }
    }
    if (family_.manual_time && !has_manual_time_ && sum_.iterations != 0) {
      sync_.end(context_, EarlyEnd::failed, "UseManualTime() is set, but SetIterationTime() is never called");
    }
    if (has_ended() || sum_.iterations == 0) return;
    publish();
    call_for_managers();
  }

 private:
  enum class Observer { none, memory_manager, profiler_manager };

  bool has_ended() { return sync_.has_ended(context_); }
  bool is_first_thread() const { return context_.thread->index == 0; }

  bool can_be_measured() {
    const benchrun_run_info& run = *context_.run_info;
    const char* problem = nullptr;
    if (instance_.iterations > 0 && run.measurement->batch_size != run.ops_per_invocation) {
      problem = "Iterations(n) sets the batch size and the operations per invocation; leave out -bs and -opi";
    } else if (family_.has_thread_runner) {
      problem = "ThreadRunner() is not supported: benchrun starts the threads";
    }
    if (problem != nullptr) sync_.end(context_, EarlyEnd::failed, problem);
    return problem == nullptr;
  }

  // A count of 0 takes what the runner asks for.
  void call_once_per_batch(IterationCount count, IterationCount made) {
    while (!has_ended()) {
      const IterationCount asked = clocks_.next_batch(made, false);
      if (asked == 0) return;
      made = call(Loop::Kind::counted, count != 0 ? count : asked).granted();
    }
  }

  // Finds a count whose loop fills a fifth of an iteration. The runner's own batches would stay tiny when the
  // code around the loop is slow. Every thread finds the same, since it looks only at their sums.
  IterationCount rehearse() {
    const double shortest_ns = 1e6;  // a comparison has slices, and no iteration time
    const double target_ns =
        __builtin_fmax(static_cast<double>(context_.run_info->measurement->time_ns) / 5, shortest_ns);
    const double most = 1e9;
    const double threads = context_.thread->count;
    double count = 1;
    // One long loop may be a stall, so it takes two in a row.
    for (int long_loops = 0; long_loops < 2 && count < most && !has_ended();) {
      call(Loop::Kind::rehearsal, static_cast<IterationCount>(count));
      const double shortfall =
          target_ns / __builtin_fmax(static_cast<double>(sum_.rehearsal_ns) / threads, 1);
      const double grown = static_cast<double>(sum_.iterations) / threads * __builtin_fmin(shortfall, 10);
      count = __builtin_fmin(__builtin_fmax(grown, count), most);
      long_loops = shortfall < 10 ? long_loops + 1 : 0;
    }
    return static_cast<IterationCount>(count);
  }

  void publish() {
    if (!label_.empty()) context_.set_label(&context_, label_.c_str());
    Totals timed;
    timed.measured_calls = clocks_.measured_calls();
    timed.measured_cpu_ns = clocks_.measured_cpu_ns();
    sync_.meet(context_);
    sum_.add(sync_.sum(context_, timed));
    if (by_hand_) {
      if (is_first_thread()) publish_totals(context_, sum_);
      return;
    }
    publish_counters(context_, sum_);
    if (family_.process_time) publish_cpu_time(context_, "process_cpu_time", sum_);
  }

  void call_for_managers() {
    const IterationCount count = (sum_.iterations + context_.thread->count - 1) / context_.thread->count;
    if (session().memory_manager != nullptr) {
      call(Loop::Kind::rehearsal, count < 16 ? count : 16, Observer::memory_manager);
      memory_.memory_iterations = sum_.iterations;
      if (is_first_thread() && !has_ended()) publish_memory(context_, memory_);
      if (by_hand_) publish_value(context_, "memory_iterations", "#", static_cast<double>(sum_.iterations));
    }
    if (by_hand_ && session().profiler_manager != nullptr)
      call(Loop::Kind::rehearsal, count, Observer::profiler_manager);
  }

  Loop call(Loop::Kind kind, IterationCount count, Observer observer = Observer::none) {
    const bool counts_memory = observer == Observer::memory_manager && is_first_thread();
    Loop loop(context_, clocks_, sync_, family_.manual_time, kind, count);
    if (observer == Observer::profiler_manager && is_first_thread())
      loop.profile_with(session().profiler_manager);
    State state(loop, family_.name, *instance_.arguments);
    call_back(family_.setup, state);
    if (counts_memory) session().memory_manager->Start();
    sync_.meet(context_);
    if (!has_ended()) guard(loop, [&] { instance_.benchmark->Run(state); });
    loop.close();
    has_manual_time_ = has_manual_time_ || loop.has_manual_time();
    if (counts_memory) session().memory_manager->Stop(memory_);

    Totals own;
    own.iterations = state.iterations();
    own.complexity_n = state.complexity_length_n();
    own.rehearsal_ns = loop.rehearsal_ns();
    own.counters = UserCounters(state.counters);
    sum_ = sync_.sum(context_, own);
    label_ = state.label_;
    // Once the trial is ended nobody waits, so other threads may still use what Teardown would free.
    if (context_.thread->count == 1 || !has_ended()) call_back(family_.teardown, state);
    return loop;
  }

  void call_back(const callback_function& callback, State& state) {
    if (callback && is_first_thread()) guard(state.loop_, [&] { callback(state); });
  }

  template <class Action>
  static void guard(Loop& loop, Action action) {
    const std::string message = thrown_by(action);
    if (!message.empty()) loop.fail(message);
  }

  benchrun_context& context_;
  const Instance& instance_;
  const Family& family_;
  ThreadSync& sync_;
  const bool by_hand_;
  Clocks clocks_;
  bool has_manual_time_ = false;
  Totals sum_;  // of the latest call
  std::string label_;
  MemoryManager::Result memory_;
};

}  // namespace benchrun_detail
}  // namespace benchmark
