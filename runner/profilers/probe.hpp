#pragma once

#include "model/measurement.hpp"
#include "model/run.hpp"

// The half of a profiler that runs in the worker.
namespace benchrun::runner {

// Called on its thread, just outside the clock, around every timed span of a measurement iteration.
class ThreadProbe {
 public:
  virtual ~ThreadProbe() = default;
  virtual void resume() = 0;
  virtual void pause() = 0;
  // Whether the sizes of batches must not depend on how long calls take.
  virtual bool needs_fixed_batches() const { return false; }
};

using ThreadProbes = std::vector<ThreadProbe*>;

// A std::exception from any member but resume() and pause() fails the fork with its message.
class Probe {
 public:
  virtual ~Probe() = default;

  // Called on each benchmark thread before its states are set up, never on two at once. The probe owns what
  // it returns, which goes from the outermost to the innermost around a span.
  virtual ThreadProbes attach_thread() { return {}; }

  // Around each measurement window, on any one thread, while the other benchmark threads wait.
  virtual void begin_window() {}
  virtual void end_window(std::vector<ProbeValue>&) {}

  // On each benchmark thread in each of those windows, before begin_calls().
  virtual void ready_thread() {}

  // Within those, and after the iteration's fixtures: before the first timed call, when other benchmark
  // threads may be making untimed ones, and after the last. They do not throw.
  virtual void begin_calls() {}
  virtual void end_calls() {}

  // Before the trial. The function makes that many calls of the plugin's empty body, if it has one.
  virtual void learn_empty_body(const std::function<void(std::uint64_t calls)>&) {}

  // After the trial, with the plugin still loaded: bytes for RunProfile::add_fork.
  virtual std::string finish() {
    std::string lines;
    for (const std::string& note : notes_) lines += note + "\n";
    return lines;
  }

 protected:
  std::set<std::string> notes_;  // why a metric is missing or estimated
};

// Their options have been checked and completed by the host.
std::unique_ptr<Probe> make_alloc_probe(const ProfilerChoice& choice);
std::unique_ptr<Probe> make_icount_probe();
std::unique_ptr<Probe> make_pauses_probe(const ProfilerChoice& choice);
std::unique_ptr<Probe> make_perfnorm_probe(const ProfilerChoice& choice);
std::unique_ptr<Probe> make_rusage_probe();
std::unique_ptr<Probe> make_sampling_probe(const ProfilerChoice& choice);

inline std::unique_ptr<Probe> make_probe(const ProfilerChoice& choice) {
  if (choice.name == "alloc") return make_alloc_probe(choice);
  if (choice.name == "icount") return make_icount_probe();
  if (choice.name == "pauses") return make_pauses_probe(choice);
  if (choice.name == "perfnorm") return make_perfnorm_probe(choice);
  if (choice.name == "rusage") return make_rusage_probe();
  if (choice.name == "stack" || choice.name == "asm") return make_sampling_probe(choice);
  throw std::runtime_error("unknown profiler " + choice.name);
}

inline const std::string& option_of(const ProfilerChoice& choice, std::string_view name) {
  for (const auto& [key, value] : choice.options) {
    if (key == name) return value;
  }
  throw std::logic_error("profiler " + choice.name + " lacks its option " + std::string(name));
}

}  // namespace benchrun::runner
