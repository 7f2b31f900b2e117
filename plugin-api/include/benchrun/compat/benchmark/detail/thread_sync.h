// What the threads of one benchmark share: the points at which they wait for each other, and their totals.
#pragma once

#include <benchrun/abi.h>
#include <pthread.h>

#include <string>

#include "../counter.h"
#include "../statistics.h"

namespace benchmark {
namespace benchrun_detail {

// What one call of the benchmark function left behind, on one thread or on all.
struct Totals {
  IterationCount iterations = 0;
  ComplexityN complexity_n = 0;
  std::int64_t rehearsal_ns = 0;
  std::int64_t measured_calls = 0;
  std::int64_t measured_cpu_ns = 0;
  UserCounters counters;

  void add(const Totals& other) {
    iterations += other.iterations;
    complexity_n += other.complexity_n;
    rehearsal_ns += other.rehearsal_ns;
    measured_calls += other.measured_calls;
    measured_cpu_ns += other.measured_cpu_ns;
    for (const auto& counter : other.counters) {
      const bool is_new = counters.count(counter.first) == 0;
      Counter& sum = counters[counter.first];
      sum = is_new ? counter.second : Counter(sum.value + counter.second.value, sum.flags, sum.oneK);
    }
  }
};

enum class EarlyEnd { none, failed, skipped };

class ThreadSync {
 public:
  ThreadSync() {
    pthread_mutex_init(&mutex_, nullptr);
    pthread_cond_init(&changed_, nullptr);
  }
  ThreadSync(const ThreadSync&) = delete;
  ThreadSync& operator=(const ThreadSync&) = delete;

  // Waits for all threads, or until the trial is ended.
  void meet(const benchrun_context& context) {
    const Lock lock(mutex_);
    const std::uint64_t meeting = meetings_;
    if (++arrived_ == context.thread->count) {
      arrived_ = 0;
      ++meetings_;
      pthread_cond_broadcast(&changed_);
    }
    while (meetings_ == meeting && early_end_ == EarlyEnd::none) pthread_cond_wait(&changed_, &mutex_);
  }

  // Returns whether any thread needs to know its count of calls.
  bool enter_loop(const benchrun_context& context, bool needs_count) {
    {
      const Lock lock(mutex_);
      needs_count_ = needs_count || (in_loop_ != 0 && needs_count_);
      ++in_loop_;
    }
    meet(context);
    const Lock lock(mutex_);
    return needs_count_;
  }

  // Waits even when the trial is ended: the code after the loop may free what another thread still uses.
  void leave_loop() {
    const Lock lock(mutex_);
    const std::uint64_t exit = exits_;
    if (--in_loop_ == 0) {
      ++exits_;
      pthread_cond_broadcast(&changed_);
    }
    while (exits_ == exit) pthread_cond_wait(&changed_, &mutex_);
  }

  // Waits for all threads, and returns the sum of their totals. They must meet between two calls of this.
  Totals sum(const benchrun_context& context, const Totals& own) {
    {
      const Lock lock(mutex_);
      if (added_ == 0) sum_ = Totals();
      sum_.add(own);
      added_ = (added_ + 1) % context.thread->count;
    }
    meet(context);
    const Lock lock(mutex_);
    return sum_;
  }

  // Ends the trial and releases the threads that wait. The first reason counts.
  void end(benchrun_context& context, EarlyEnd how, const std::string& reason) {
    const Lock lock(mutex_);
    if (early_end_ == EarlyEnd::none) {
      early_end_ = how;
      reason_ = reason;
    }
    tell(context);
    pthread_cond_broadcast(&changed_);
  }

  // Also tells the runner, because under -f 0 a later trial finds the end of an earlier one.
  bool has_ended(benchrun_context& context) {
    const Lock lock(mutex_);
    if (early_end_ != EarlyEnd::none) tell(context);
    return early_end_ != EarlyEnd::none;
  }

 private:
  class Lock {
   public:
    explicit Lock(pthread_mutex_t& mutex) : held_(mutex) { pthread_mutex_lock(&held_); }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { pthread_mutex_unlock(&held_); }

   private:
    pthread_mutex_t& held_;
  };

  void tell(benchrun_context& context) const {
    (early_end_ == EarlyEnd::skipped ? context.skip : context.fail)(&context, reason_.c_str());
  }

  pthread_mutex_t mutex_;
  pthread_cond_t changed_;
  std::uint32_t arrived_ = 0;
  std::uint32_t in_loop_ = 0;
  std::uint32_t added_ = 0;
  std::uint64_t meetings_ = 0;
  std::uint64_t exits_ = 0;
  bool needs_count_ = false;
  Totals sum_;
  EarlyEnd early_end_ = EarlyEnd::none;
  std::string reason_;
};

}  // namespace benchrun_detail
}  // namespace benchmark
