#pragma once

#include <vector>

#include "worker/context.hpp"
#include "worker/meter.hpp"

namespace benchrun::runner {

class Trial;

// One benchmark thread. The plugin's loop is in charge of it, so the iterations are a state machine that
// each request for a batch moves along.
class alignas(128) TrialThread final : public Context {
 public:
  TrialThread(Trial& trial, TrialState& trial_state, std::uint32_t thread_index);

  // Setup, all windows, teardown.
  void live();

  Meter& meter() { return meter_; }
  ThreadReading reading() const;

 private:
  enum class Step { between_windows, awaiting_start, timed, awaiting_finish, finished };

  struct Counter {
    const CounterType* type;
    void* instance;
    double value = 0;

    double get() const { return type->declared.get(type->identity, instance); }
    void set(double to) const { type->declared.set(type->identity, instance, to); }
  };

  std::uint64_t on_next_batch(std::uint64_t calls_made) override;
  void on_start_clock() override;
  void on_stop_clock() override;
  void on_manual_time(double ns) override;
  void on_param_lookup() override { meter_.note_param_lookup(); }

  std::uint64_t begin_timing();
  std::uint64_t next_timed_batch(std::uint64_t calls_made);
  void end_timing();
  std::uint64_t move_on();
  bool open_window();
  bool close_window();
  bool makes_untimed_calls() const;
  std::uint64_t untimed_batch();
  std::uint64_t finish();

  Trial& trial_;
  const Member& member_;
  Meter meter_;
  std::vector<Counter> counters_;
  Step step_ = Step::between_windows;
  std::uint64_t untimed_calls_ = 1;
};

}  // namespace benchrun::runner
