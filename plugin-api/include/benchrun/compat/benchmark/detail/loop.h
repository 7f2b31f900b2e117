// The slow path of the loop in one call of a benchmark function.
//
// An open loop pulls the runner's batches until the trial is over, so the code around it runs once per fork.
// A counted loop makes a number of calls that the function knows beforehand, within one batch; the function
// is then called again for the next batch.
#pragma once

#include <chrono>

#include "crew.h"

namespace benchmark {
namespace detail {

class Loop {
 public:
  enum class Kind { open, counted, rehearsal };  // a rehearsal is counted, and the runner does not see it

  Loop(benchrun_context& context, Crew& crew, bool manual_time, Kind kind, IterationCount count)
      : context_(context), crew_(crew), manual_time_(manual_time), kind_(kind), count_(count) {}

  // How many more calls to make, now that those granted so far are made. 0 ends the loop.
  __attribute__((noinline)) IterationCount refill() {
    if (phase_ == Phase::after) return 0;
    const bool first = phase_ == Phase::before;
    if (first) enter();
    const IterationCount calls = ended_ ? 0 : kind_ == Kind::open ? pull() : first ? count_ : 0;
    granted_ += calls;
    if (calls == 0) {
      leave();
    } else if (kind_ == Kind::counted) {
      context_.start_clock(&context_);
    }
    return calls;
  }

  void overshoot(IterationCount calls) { granted_ += calls; }

  // The value of max_iterations. Asking for it before an open loop makes that loop a counted one.
  IterationCount count() { return kind_ == Kind::open ? fix_count() : count_; }

  void pause() {
    if (!is_timing()) return;
    context_.stop_clock(&context_);
    paused_ = true;
  }

  void resume() {
    if (!is_timing()) return;
    paused_ = false;
    context_.start_clock(&context_);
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

  void end(Ending ending, const std::string& reason) {
    ended_ = true;
    crew_.end(context_, ending, reason);
  }

  void fail(const std::string& reason) { end(Ending::failed, reason); }

  // After the function has returned. An earlier skip or failure keeps its own reason.
  void close() {
    if (phase_ == Phase::before) fail("the benchmark function returned without running its loop");
    if (phase_ == Phase::inside) {
      fail("the benchmark function left its loop early, without SkipWithError() or SkipWithMessage()");
      leave();
    }
    if (manual_time_ && !has_manual_time_ && granted_ != 0) {
      fail("UseManualTime() is set, but SetIterationTime() is never called");
    }
  }

  const benchrun_thread_info& thread() const { return *context_.thread; }
  Kind kind() const { return kind_; }
  bool has_started() const { return phase_ != Phase::before; }
  bool has_ended() const { return ended_; }
  IterationCount granted() const { return granted_; }
  std::chrono::nanoseconds rehearsal_time() const { return left_at_ - entered_at_; }

 private:
  enum class Phase { before, inside, after };
  using Clock = std::chrono::steady_clock;

  bool is_timing() const { return phase_ == Phase::inside && kind_ != Kind::rehearsal && !ended_; }

  void enter() {
    phase_ = Phase::inside;
    crew_.enter_loop(context_);
    if (crew_.has_ended(context_)) ended_ = true;
    if (kind_ == Kind::rehearsal) entered_at_ = Clock::now();
  }

  void leave() {
    if (kind_ == Kind::counted && !ended_) context_.stop_clock(&context_);
    if (kind_ == Kind::rehearsal) left_at_ = Clock::now();
    phase_ = Phase::after;
    crew_.leave_loop();
  }

  IterationCount pull() {
    const auto made = static_cast<std::uint64_t>(granted_ - reported_);
    reported_ = granted_;
    // Keeps the runner from refusing a missing time, which close() can explain better.
    if (manual_time_ && made != 0) context_.add_manual_time(&context_, 0);
    const auto calls = static_cast<IterationCount>(context_.next_batch(&context_, made));
    if (paused_ && calls != 0) context_.stop_clock(&context_);
    return calls;
  }

  __attribute__((noinline)) IterationCount fix_count() {
    if (phase_ == Phase::after) return granted_;
    if (phase_ == Phase::inside) {
      fail("max_iterations is first read inside the loop; read it before the loop, or set Iterations(n)");
      return 1;
    }
    if (thread().count > 1) {
      fail("max_iterations is read in a benchmark with several threads; that needs Iterations(n)");
      return 1;
    }
    if (context_.run_info->mode == BENCHRUN_MODE_SS || context_.run_info->mode == BENCHRUN_MODE_SAMPLE) {
      // In these modes the size of a batch is part of what is measured.
      kind_ = Kind::counted;
      count_ = pull();
      if (count_ != 0) context_.stop_clock(&context_);
    } else {
      kind_ = Kind::rehearsal;
      count_ = 1;
    }
    return count_;
  }

  benchrun_context& context_;
  Crew& crew_;
  const bool manual_time_;
  Kind kind_;
  IterationCount count_;
  IterationCount granted_ = 0;
  IterationCount reported_ = 0;
  Phase phase_ = Phase::before;
  bool paused_ = false;
  bool ended_ = false;
  bool has_manual_time_ = false;
  Clock::time_point entered_at_, left_at_;
};

}  // namespace detail
}  // namespace benchmark
