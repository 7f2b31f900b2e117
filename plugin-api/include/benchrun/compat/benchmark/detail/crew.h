// What the threads of one benchmark share: the points at which they wait for each other, and their counters.
#pragma once

#include <benchrun/abi.h>

#include <condition_variable>
#include <mutex>
#include <string>
#include <vector>

#include "types.h"

namespace benchmark {
namespace detail {

// What one thread's call of the benchmark function left behind.
struct Tally {
  IterationCount iterations;
  UserCounters counters;
};

enum class Ending { none, failed, skipped };

class Crew {
 public:
  // Waits for all threads, or until the trial is ended.
  void meet(const benchrun_context& context) {
    std::unique_lock<std::mutex> lock(mutex_);
    const std::uint64_t meeting = meetings_;
    if (++arrived_ == context.thread->count) {
      arrived_ = 0;
      ++meetings_;
      changed_.notify_all();
    }
    changed_.wait(lock, [&] { return meetings_ != meeting || ending_ != Ending::none; });
  }

  void enter_loop(const benchrun_context& context) {
    {
      const std::lock_guard<std::mutex> lock(mutex_);
      ++in_loop_;
    }
    meet(context);
  }

  // Waits even when the trial is ended: the code after the loop may free what another thread still uses.
  void leave_loop() {
    std::unique_lock<std::mutex> lock(mutex_);
    const std::uint64_t exit = exits_;
    if (--in_loop_ == 0) {
      ++exits_;
      changed_.notify_all();
    }
    changed_.wait(lock, [&] { return exits_ != exit; });
  }

  // Waits for all threads, and returns the sum of their tallies.
  Tally pool(const benchrun_context& context, const Tally& own) {
    {
      const std::lock_guard<std::mutex> lock(mutex_);
      tallies_.resize(context.thread->count);
      tallies_[context.thread->index] = own;
    }
    meet(context);
    const std::lock_guard<std::mutex> lock(mutex_);
    Tally sum{};
    for (const Tally& tally : tallies_) {
      sum.iterations += tally.iterations;
      for (const auto& counter : tally.counters) {
        const auto slot = sum.counters.insert(counter);
        if (!slot.second) slot.first->second.value += counter.second.value;
      }
    }
    return sum;
  }

  // Ends the trial and releases the threads that wait. The first reason counts.
  void end(benchrun_context& context, Ending ending, const std::string& reason) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (ending_ == Ending::none) {
      ending_ = ending;
      reason_ = reason;
    }
    tell(context);
    changed_.notify_all();
  }

  // Also tells the runner, because under -f 0 a later trial finds the crew of an earlier one.
  bool has_ended(benchrun_context& context) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (ending_ != Ending::none) tell(context);
    return ending_ != Ending::none;
  }

 private:
  void tell(benchrun_context& context) const {
    (ending_ == Ending::skipped ? context.skip : context.fail)(&context, reason_.c_str());
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint32_t arrived_ = 0;
  std::uint32_t in_loop_ = 0;
  std::uint64_t meetings_ = 0;
  std::uint64_t exits_ = 0;
  std::vector<Tally> tallies_;
  Ending ending_ = Ending::none;
  std::string reason_;
};

}  // namespace detail
}  // namespace benchmark
