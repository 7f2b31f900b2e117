// benchmark::State: what a benchmark function sees.
#pragma once

#include <cassert>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "counter.h"
#include "detail/loop.h"
#include "detail/text.h"
#include "macros.h"
#include "statistics.h"
#include "types.h"

namespace benchmark {
namespace benchrun_detail {

class Trial;

constexpr const char* bytes_counter = "bytes_per_second";
constexpr const char* items_counter = "items_per_second";
constexpr const char* error_prefix = "SkipWithError: ";  // --allow-skip looks for it

}  // namespace benchrun_detail

class State {
 public:
  // Keeps the count in a register; only the end of a batch touches the state.
  class StateIterator {
   public:
    struct __attribute__((unused)) Value {};
    using value_type = Value;
    using reference = Value;
    using pointer = Value;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::forward_iterator_tag;

    explicit StateIterator(benchrun_detail::Loop* loop)
        : loop_(loop), left_(loop != nullptr ? loop->refill() : 0) {}

    Value operator*() const { return Value(); }

    StateIterator& operator++() {
      __asm__ __volatile__("");  // a loop whose body was optimised away still costs what the baseline costs
      --left_;
      return *this;
    }

    bool operator!=(const StateIterator&) const {
      if (__builtin_expect(left_ != 0, 1)) return true;
      left_ = loop_->refill();
      return left_ != 0;
    }

   private:
    benchrun_detail::Loop* loop_;
    mutable IterationCount left_;
  };

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  StateIterator begin() {
    if (loop_.has_started()) loop_.fail("the benchmark function has a second loop over its state");
    is_range_for_ = true;
    return StateIterator(&loop_);
  }

  StateIterator end() { return StateIterator(nullptr); }

  bool KeepRunning() { return KeepRunningBatch(1); }

  bool KeepRunningBatch(IterationCount calls) {
    __asm__ __volatile__("");
    if (__builtin_expect(calls <= 0 || left_ < calls, 0)) return take_last_or_refill(calls);
    left_ -= calls;
    return true;
  }

  // 0 inside a range-for, as with Google Benchmark. A body that computes with it then does the same work.
  IterationCount iterations() const {
    return is_range_for_ && loop_.is_inside() ? 0 : loop_.granted() - left_;
  }

  void PauseTiming() { loop_.pause(); }
  void ResumeTiming() { loop_.resume(); }
  void SetIterationTime(double seconds) { loop_.add_time(seconds); }

  void SkipWithError(const std::string& message) {
    error_occurred_ = true;
    skip(benchrun_detail::EarlyEnd::failed, benchrun_detail::error_prefix + message);
  }

  void SkipWithMessage(const std::string& message) { skip(benchrun_detail::EarlyEnd::skipped, message); }
  bool skipped() const { return loop_.has_ended(); }
  bool error_occurred() const { return error_occurred_; }

  void SetBytesProcessed(std::int64_t bytes) {
    set_rate(benchrun_detail::bytes_counter, bytes, Counter::kIs1024);
  }
  void SetItemsProcessed(std::int64_t items) {
    set_rate(benchrun_detail::items_counter, items, Counter::kIs1000);
  }
  std::int64_t bytes_processed() const { return amount(benchrun_detail::bytes_counter); }
  std::int64_t items_processed() const { return amount(benchrun_detail::items_counter); }
  void SetLabel(const std::string& label) { label_ = label; }
  void SetComplexityN(ComplexityN n) { complexity_n_ = n; }
  ComplexityN complexity_length_n() const { return complexity_n_; }

  std::int64_t range(std::size_t index = 0) const {
    return __builtin_expect(index < argument_count_, 1) ? arguments_[index] : missing_argument(index);
  }

  std::size_t range_size() const { return argument_count_; }
  std::int64_t range_x() const { return range(0); }
  std::int64_t range_y() const { return range(1); }
  int threads() const { return threads_; }
  int thread_index() const { return thread_index_; }
  std::string name() const { return name_; }

  const volatile benchrun_detail::MaxIterations& max_iterations;
  UserCounters counters;

 private:
  friend class benchrun_detail::Trial;

  State(benchrun_detail::Loop& loop, const std::string& family_name,
        const std::vector<std::int64_t>& arguments)
      : max_iterations(loop.max_iterations()),
        loop_(loop),
        name_(family_name),
        arguments_(arguments.data()),
        argument_count_(arguments.size()),
        threads_(static_cast<int>(loop.thread().count)),
        thread_index_(static_cast<int>(loop.thread().index)) {}

  __attribute__((noinline)) bool take_last_or_refill(IterationCount calls) {
    if (calls <= 0) skip(benchrun_detail::EarlyEnd::failed, "KeepRunningBatch() needs a positive count");
    if (left_ == 0) left_ = loop_.refill();
    if (left_ == 0) return false;
    const IterationCount covered = left_ < calls ? left_ : calls;
    loop_.overshoot(calls - covered);
    left_ -= covered;
    return true;
  }

  __attribute__((noinline, cold)) std::int64_t missing_argument(std::size_t index) const {
    loop_.fail("range(" + benchrun_detail::integer(static_cast<std::int64_t>(index)) +
               ") is read, but the benchmark has no such argument");
    return 0;
  }

  void skip(benchrun_detail::EarlyEnd how, const std::string& reason) {
    loop_.end(how, reason);
    loop_.overshoot(-left_);
    left_ = 0;
  }

  void set_rate(const char* counter, std::int64_t total, Counter::OneK base) {
    counters[counter] = Counter(static_cast<double>(total), Counter::kIsRate, base);
  }

  std::int64_t amount(const char* counter) const {
    const auto found = counters.find(counter);
    return found == counters.end() ? 0 : static_cast<std::int64_t>(found->second.value);
  }

  benchrun_detail::Loop& loop_;
  IterationCount left_ = 0;
  bool is_range_for_ = false;
  const std::string& name_;
  const std::int64_t* arguments_;
  std::size_t argument_count_;
  int threads_;
  int thread_index_;
  std::string label_;
  ComplexityN complexity_n_ = 0;
  bool error_occurred_ = false;
};

class ScopedPauseTiming {
 public:
  explicit ScopedPauseTiming(State& state) : paused_(state) { paused_.PauseTiming(); }
  ScopedPauseTiming(const ScopedPauseTiming&) = delete;
  ScopedPauseTiming& operator=(const ScopedPauseTiming&) = delete;
  ~ScopedPauseTiming() { paused_.ResumeTiming(); }

 private:
  State& paused_;
};

}  // namespace benchmark
