// One thread's part in measuring a benchmark: how often its function is called, and with what kind of loop.
#pragma once

#include <algorithm>
#include <exception>

#include "instance.h"
#include "metrics.h"

namespace benchmark {
namespace detail {

// No exception may reach the runner. Returns the message of one, or nothing.
template <class Action>
std::string thrown_by(Action action) {
#if defined(__cpp_exceptions)
  try {
    action();
  } catch (const std::exception& error) {
    return std::string("exception: ") + error.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
#else
  action();
#endif
  return {};
}

class Trial {
 public:
  Trial(benchrun_context& context, const Instance& instance, Crew& crew)
      : context_(context), instance_(instance), family_(family_of(*instance.benchmark)), crew_(crew) {}

  void run() {
    if (crew_.has_ended(context_)) return;
    if (family_.iterations > 0) {
      if (settings_allow_fixed_count()) call_once_per_batch(family_.iterations, 0);
    } else {
      const Loop first = call(Loop::Kind::open, 0);
      if (first.kind() == Loop::Kind::counted) call_once_per_batch(0, first.granted());
      if (first.kind() == Loop::Kind::rehearsal) call_once_per_batch(rehearse(), 0);
    }
    if (crew_.has_ended(context_) || sum_.iterations == 0) return;
    publish_counters(context_, sum_);
    if (!label_.empty()) context_.set_label(&context_, label_.c_str());
  }

 private:
  bool settings_allow_fixed_count() {
    const benchrun_run_info& run = *context_.run_info;
    const char* problem = nullptr;
    if (run.measurement->batch_size != run.ops_per_invocation) {
      problem = "Iterations(n) sets the batch size and the operations per invocation; leave out -bs and -opi";
    } else if (context_.thread->count > 1 && run.mode != BENCHRUN_MODE_SS) {
      // A deadline could end the iteration for one thread while another waits for it at the loop.
      problem = "Iterations(n) on several threads runs only in mode ss";
    }
    if (problem != nullptr) crew_.end(context_, Ending::failed, problem);
    return problem == nullptr;
  }

  // A count of 0 takes what the runner asks for.
  void call_once_per_batch(IterationCount count, IterationCount made) {
    while (!crew_.has_ended(context_)) {
      const std::uint64_t asked = context_.next_batch(&context_, static_cast<std::uint64_t>(made));
      if (asked == 0) return;
      context_.stop_clock(&context_);
      made = call(Loop::Kind::counted, count != 0 ? count : static_cast<IterationCount>(asked)).granted();
    }
  }

  // Finds a count whose loop fills a fifth of an iteration. The runner's own batches would stay tiny when the
  // code around the loop is slow.
  IterationCount rehearse() {
    const double shortest_ns = 1e6;  // a comparison has slices, and no iteration time
    const double target_ns =
        std::max(static_cast<double>(context_.run_info->measurement->time_ns) / 5, shortest_ns);
    const IterationCount most = 1000000000;
    IterationCount count = 1;
    // One long loop may be a stall, so it takes two in a row.
    for (int long_loops = 0; long_loops < 2 && count < most && !crew_.has_ended(context_);) {
      const Loop loop = call(Loop::Kind::rehearsal, count);
      const double shortfall = target_ns / std::max(static_cast<double>(loop.rehearsal_time().count()), 1.0);
      const double grown = static_cast<double>(loop.granted()) * std::min(shortfall, 10.0);
      count = std::min(std::max(static_cast<IterationCount>(grown), count), most);
      long_loops = shortfall < 10 ? long_loops + 1 : 0;
    }
    return count;
  }

  Loop call(Loop::Kind kind, IterationCount count) {
    Loop loop(context_, crew_, family_.manual_time, kind, count);
    State state(loop, family_.name, instance_.arguments);
    call_back(family_.setup, state);
    crew_.meet(context_);
    if (!crew_.has_ended(context_)) guard(loop, [&] { instance_.benchmark->Run(state); });
    loop.close();
    sum_ = crew_.pool(context_, {state.iterations(), state.counters});
    label_ = state.label_;
    // Once the trial is ended nobody waits, so other threads may still use what Teardown would free.
    if (context_.thread->count == 1 || !crew_.has_ended(context_)) call_back(family_.teardown, state);
    return loop;
  }

  void call_back(const callback_function& callback, State& state) {
    if (callback && context_.thread->index == 0) guard(state.loop_, [&] { callback(state); });
  }

  template <class Action>
  static void guard(Loop& loop, Action action) {
    const std::string message = thrown_by(action);
    if (!message.empty()) loop.fail(message);
  }

  benchrun_context& context_;
  const Instance& instance_;
  const Family& family_;
  Crew& crew_;
  Tally sum_{};  // of the latest call
  std::string label_;
};

}  // namespace detail
}  // namespace benchmark
