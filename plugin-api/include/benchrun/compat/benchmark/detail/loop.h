// The slow path of the loop in one call of a benchmark function.
//
// An open loop pulls the runner's batches until the trial is over, so the code around it runs once per fork.
// A counted loop makes a number of calls that the function knows beforehand, within one batch; the function
// is then called again for the next batch.
#pragma once

#include "../managers.h"
#include "clocks.h"
#include "thread_sync.h"

namespace benchmark {
namespace benchrun_detail {

// Google Benchmark reports these as it does SkipWithError().
constexpr const char* no_loop = "the benchmark function returned without running its loop";
constexpr const char* unfinished_loop =
    "the benchmark function left its loop early, without SkipWithError() or SkipWithMessage()";

// Stands in for an integer, to notice the few benchmarks that need their call count in advance. The state's
// is volatile, and is part of a Loop, which it asks. A copy is neither, and is nothing but the number. It
// holds no more than the number, so that printf finds that. GCC passes it there unnoticed, and so as 0 while
// the count is still open.
class MaxIterations {
 public:
  using IsCount = void;  // for Counter

  // A template is no copy constructor, so the class is still passed as an integer is.
  template <class = void>
  MaxIterations(const volatile MaxIterations& of_loop) : count_(of_loop) {}

  MaxIterations& operator=(IterationCount count) {
    count_ = count;
    return *this;
  }

  operator const IterationCount&() const volatile;
  operator const IterationCount&() const { return count_; }
  operator IterationCount&() { return count_; }

 protected:
  MaxIterations() = default;

  IterationCount count_ = 0;
};

class Loop : private MaxIterations {
  friend class MaxIterations;

 public:
  enum class Kind { open, counted, rehearsal };  // a rehearsal is counted, and the runner does not see it

  Loop(benchrun_context& context, Clocks& clocks, ThreadSync& sync, bool manual_time, Kind kind,
       IterationCount count)
      : context_(context), clocks_(clocks), sync_(sync), manual_time_(manual_time), kind_(kind) {
    count_ = count;
  }

  const volatile MaxIterations& max_iterations() const { return *this; }

  void profile_with(ProfilerManager* profiler) { profiler_ = profiler; }

  // How many more calls to make, now that those granted so far are made. 0 ends the loop.
  __attribute__((noinline)) IterationCount refill() {
    if (phase_ == Phase::after) return 0;
    const bool first = phase_ == Phase::before;
    if (first) enter();
    // The time may come after the loop, all at once.
    if (kind_ == Kind::open && manual_time_ && !first && !has_manual_time_) try_to_end_as_counted();
    const IterationCount calls = ended_ ? 0 : kind_ == Kind::open ? pull(!paused_) : counted_calls(first);
    granted_ += calls;
    if (calls == 0) {
      leave();
    } else if (kind_ == Kind::counted && !paused_) {
      if (!first) clocks_.stop();
      clocks_.start();
    }
    return calls;
  }

  void overshoot(IterationCount calls) { granted_ += calls; }

  // The value of max_iterations. Asking for it before an open loop makes that loop a counted one.
  IterationCount count() { return kind_ == Kind::open ? fix_count() : count_; }

  // Out of line, so that -prof icount can tell these two from the body.
  __attribute__((noinline)) void pause() {
    if (!is_timing()) return;
    clocks_.stop();
    paused_ = true;
  }

  __attribute__((noinline)) void resume() {
    if (!is_timing()) return;
    paused_ = false;
    clocks_.start();
  }

  void add_time(double seconds) {
    if (!manual_time_ || ended_) return;
    has_manual_time_ = true;
    if (kind_ == Kind::open && phase_ != Phase::inside) {
      fail("SetIterationTime() is called outside the loop; that needs Iterations(n)");
    } else if (kind_ != Kind::rehearsal) {
      context_.add_manual_time(&context_, seconds * 1e9);
    }
  }

  void end(EarlyEnd how, const std::string& reason) {
    ended_ = true;
    sync_.end(context_, how, reason);
  }

  void fail(const std::string& reason) { end(EarlyEnd::failed, reason); }

  // After the function has returned. An earlier skip or failure keeps its own reason.
  void close() {
    if (phase_ == Phase::before) fail(no_loop);
    if (phase_ == Phase::inside) {
      fail(unfinished_loop);
      leave();
    }
  }

  const benchrun_thread_info& thread() const { return *context_.thread; }
  Kind kind() const { return kind_; }
  bool has_started() const { return phase_ != Phase::before; }
  bool has_ended() const { return ended_; }
  bool is_inside() const { return phase_ == Phase::inside; }
  bool has_manual_time() const { return has_manual_time_; }
  IterationCount granted() const { return granted_; }
  IterationCount unreported() const { return granted_ - reported_; }
  std::int64_t rehearsal_ns() const { return left_at_ - entered_at_; }

 private:
  enum class Phase { before, inside, after };

  bool is_timing() const { return phase_ == Phase::inside && kind_ != Kind::rehearsal && !ended_; }

  void enter() {
    phase_ = Phase::inside;
    if (profiler_ != nullptr) profiler_->AfterSetupStart();
    if (sync_.enter_loop(context_, kind_ != Kind::open) && kind_ == Kind::open) become_rehearsal();
    if (sync_.has_ended(context_)) ended_ = true;
    if (kind_ == Kind::rehearsal) entered_at_ = read_clock_ns(CLOCK_MONOTONIC);
  }

  void leave() {
    if (kind_ == Kind::counted && !ended_) clocks_.stop();
    if (kind_ == Kind::rehearsal) left_at_ = read_clock_ns(CLOCK_MONOTONIC);
    if (kind_ == Kind::open) count_ = granted_;
    phase_ = Phase::after;
    sync_.leave_loop();
    if (profiler_ != nullptr) profiler_->BeforeTeardownStop();
  }

  // All at once, unless the caches are to be emptied between them.
  IterationCount counted_calls(bool first) const {
    if (kind_ == Kind::counted && is_cold(context_)) return granted_ < count_ ? 1 : 0;
    return first ? count_ : 0;
  }

  IterationCount pull(bool timed) {
    const IterationCount made = unreported();
    reported_ = granted_;
    return clocks_.next_batch(made, timed);
  }

  // Makes the current batch the loop's last. The search for a count then takes the rest of the iteration,
  // which must not be one that is scored by its length. Other threads could not follow.
  bool try_to_end_as_counted() {
    const bool is_spare =
        (context_.batch_flags & BENCHRUN_BATCH_WARMUP) != 0 || context_.run_info->measurement->time_ns == 0;
    if (thread().count > 1 || !(is_spare || batches_are_measured(context_))) return false;
    kind_ = Kind::counted;
    count_ = granted_;
    return true;
  }

  void become_rehearsal() {
    kind_ = Kind::rehearsal;
    count_ = 1;
  }

  __attribute__((noinline)) IterationCount fix_count() {
    if (phase_ == Phase::after) return granted_;
    if (phase_ == Phase::inside) {
      if (try_to_end_as_counted()) return count_;
      fail("max_iterations is first read inside the loop; read it before the loop, or set Iterations(n)");
      return 1;
    }
    // The runner would wait for the other threads, which need not read the count.
    if (batches_are_measured(context_) && thread().count == 1) {
      kind_ = Kind::counted;
      count_ = pull(false);
    } else {
      become_rehearsal();
    }
    return count_;
  }

  benchrun_context& context_;
  Clocks& clocks_;
  ThreadSync& sync_;
  ProfilerManager* profiler_ = nullptr;
  const bool manual_time_;
  Kind kind_;
  IterationCount granted_ = 0;
  IterationCount reported_ = 0;
  Phase phase_ = Phase::before;
  bool paused_ = false;
  bool ended_ = false;
  bool has_manual_time_ = false;
  std::int64_t entered_at_ = 0;
  std::int64_t left_at_ = 0;
};

inline MaxIterations::operator const IterationCount&() const volatile {
  Loop& loop = static_cast<Loop&>(const_cast<MaxIterations&>(*this));
  return loop.count_ = loop.count();
}

}  // namespace benchrun_detail
}  // namespace benchmark
