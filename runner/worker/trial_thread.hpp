#pragma once

#include "worker/meter.hpp"
#include "worker/trial.hpp"

namespace benchrun::runner {

// One benchmark thread. The plugin's loop is in charge of it, so the iterations are a state machine that
// each request for a batch moves along.
class alignas(128) TrialThread final : public Context {
 public:
  TrialThread(Trial& trial, std::uint32_t thread_index, CacheEvictor* evictor, DetourCounter* detours)
      : Context(trial, thread_index), meter(member, evictor, detours), trial_(trial) {
    on_next_batch = [this](std::uint64_t calls_made) { return batch_after(calls_made); };
    start_clock = [](benchrun_context* self) {
      if (of(self).step_ == Step::timed) of(self).meter.start_clock();
    };
    stop_clock = [](benchrun_context* self) { of(self).meter.stop_clock(); };
    add_manual_time = [](benchrun_context* self, double ns) {
      if (!std::isfinite(ns) || ns < 0) return self->fail(self, "its manual time is negative or not finite");
      if (of(self).step_ == Step::timed) of(self).meter.add_manual_time(ns);
    };
    param = [](benchrun_context* self, const char* name) {
      of(self).meter.note_param_lookup();
      return find_param(self, name);
    };
  }

  // Setup, all windows, teardown.
  void live() {
    if (!set_up_trial()) return;
    for (const auto& type : member.states) {
      for (const CounterType& counter : type->counters)
        counters_.push_back({&counter, state(this, type->identity)});
    }
    call_run(member);
    meter.stop_clock();
    if (step_ != Step::finished) trial_.fail("its `run` returned before next_batch told it to");
    // What `run` does after its loop may still use the states.
    if (trial_.barrier.meet([this] { trial_.enter(Phase::teardown); })) tear_down_trial();
  }

  ThreadReading reading() const {
    ThreadReading reading = meter.reading;
    reading.member = thread->member_index;
    for (const Counter& counter : counters_) {
      const benchrun_counter& declared = counter.type->declared;
      reading.counters.push_back({declared.name, static_cast<CounterKind>(declared.kind), counter.value});
    }
    return reading;
  }

  Meter meter;

 private:
  enum class Step { between_windows, awaiting_start, timed, awaiting_finish, finished };

  struct Counter {
    const CounterType* type;
    void* instance;
    double value = 0;

    double get() const { return type->declared.get(type->identity, instance); }
    void set(double to) const { type->declared.set(type->identity, instance, to); }
  };

  static TrialThread& of(benchrun_context* context) { return *static_cast<TrialThread*>(context); }

  std::uint64_t batch_after(std::uint64_t calls_made) {
    // What follows would miss the caches too.
    if (meter.is_cold()) meter.stop_clock();
    if (trial_.ended()) return finish();
    if (step_ == Step::timed) {
      if (calls_made == 0) {
        trial_.fail("it reported a batch of no calls; pass next_batch the number of calls made");
        return finish();
      }
      if (const std::uint64_t calls = next_timed_batch(calls_made)) return calls;
      if (trial_.ended()) return finish();

      end_timing();
      if (trial_.ended()) return finish();
    }
    return move_on();
  }

  std::uint64_t begin_timing() {
    const EqualCalls* const rounds = trial_.equal_calls();
    if (rounds == nullptr) return meter.begin_window(trial_.window());
    // The last round ends the window, for all threads at once.
    Window endless = trial_.window();
    endless.duration_ns = std::numeric_limits<std::int64_t>::max();
    return std::min(meter.begin_window(endless), rounds->goal());
  }

  std::uint64_t next_timed_batch(std::uint64_t calls_made) {
    EqualCalls* const rounds = trial_.equal_calls();
    if (rounds == nullptr) return meter.next_batch(calls_made, trial_.stopping());

    const std::uint64_t made = meter.reading.calls + calls_made;
    if (made >= rounds->goal()) {
      meter.wait_for_others(rounds->times_waits(), [&](std::int64_t elapsed_ns) {
        rounds->arrive(made, elapsed_ns);
        trial_.barrier.meet([rounds] { rounds->plan_round(); });
      });
      if (trial_.ended()) return 0;
    }
    const std::uint64_t calls = meter.next_batch(calls_made, rounds->is_over());
    return rounds->is_over() ? calls : std::min(calls, rounds->goal() - made);
  }

  void end_timing() {
    batch_flags &= ~BENCHRUN_BATCH_UNTIL_STOP;
    for (Counter& counter : counters_) counter.value = counter.get();
    const ThreadReading& timed = meter.reading;
    if (timed.spans == 0 && !member.has(BENCHRUN_MANUAL_TIME)) {
      return trial_.fail("it declares BENCHRUN_OWN_SPANS, but never started the clock");
    }
    if (member.has(BENCHRUN_MANUAL_TIME) && !meter.was_given_time) {
      return trial_.fail("it is scored by manual time, but its calls added none");
    }
    // Nearly as dense as the timed calls, so that the others feel the same contention, but quicker to end.
    const bool one_by_one = member.has(BENCHRUN_POLLS_STOP_FLAG) || timed.spans == 0;
    untimed_calls_ = one_by_one ? 1 : std::max<std::uint64_t>(1, timed.calls / timed.spans / 8);
    step_ = Step::awaiting_finish;
    trial_.announce_finished();
  }

  std::uint64_t move_on() {
    if (step_ == Step::finished) return 0;
    if (step_ == Step::awaiting_finish) {
      if (makes_untimed_calls() && !trial_.all_finished()) return untimed_batch();
      if (!close_window()) return finish();
      step_ = Step::between_windows;
    }
    if (step_ == Step::between_windows) {
      if (!open_window()) return finish();
      untimed_calls_ = 1;
      step_ = Step::awaiting_start;
      trial_.announce_ready();
    }
    while (trial_.starts_together() && !trial_.all_ready()) {
      // With more threads than CPUs, those that are not ready yet need this one's turn.
      sched_yield();
      if (trial_.ended()) return finish();
      if (makes_untimed_calls()) return untimed_batch();
    }
    batch_flags &= ~BENCHRUN_BATCH_UNTIMED;
    for (const Counter& counter : counters_) counter.set(0);
    if (meter.runs_until_stopped(trial_.window())) batch_flags |= BENCHRUN_BATCH_UNTIL_STOP;
    step_ = Step::timed;
    return begin_timing();
  }

  bool open_window() {
    if (!trial_.barrier.meet([this] { trial_.advance(); }) || !trial_.has_window()) return false;
    const Window& window = trial_.window();
    batch_flags = window.warmup ? BENCHRUN_BATCH_WARMUP : 0;
    iteration_index = window.iteration;
    return !window.opens_iteration || set_up_iteration();
  }

  bool close_window() {
    batch_flags &= ~BENCHRUN_BATCH_UNTIMED;
    if (!trial_.barrier.meet([this] { trial_.end_calls(); })) return false;
    for (const Counter& counter : counters_) counter.set(counter.value);
    if (trial_.window().closes_iteration && !tear_down_iteration()) return false;
    for (Counter& counter : counters_) counter.value = counter.get();
    return true;
  }

  bool makes_untimed_calls() const {
    return trial_.spec.settings.sync_iterations && trial_.window().calls == 0 &&
           !member.has(BENCHRUN_NO_UNTIMED_CALLS) && !member.has(BENCHRUN_EQUAL_CALLS);
  }

  std::uint64_t untimed_batch() {
    batch_flags |= BENCHRUN_BATCH_UNTIMED;
    return untimed_calls_;
  }

  std::uint64_t finish() {
    meter.stop_clock();
    step_ = Step::finished;
    return 0;
  }

  Trial& trial_;
  std::vector<Counter> counters_;
  Step step_ = Step::between_windows;
  std::uint64_t untimed_calls_ = 1;
};

}  // namespace benchrun::runner
