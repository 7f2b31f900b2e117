#pragma once

#include <sys/types.h>

#include <csignal>
#include <ctime>
#include <optional>

#include "profilers/perfnorm/events.hpp"

// Two sources interrupt a thread. A software perf event samples user code often. A CPU-time timer, which
// fires only on the kernel's tick, samples the time in the kernel, and user code too where perf is denied.
// Both signals arrive only on the way back to user code, so they never cut a sleep or a system call short.
namespace benchrun::runner {

inline constexpr int tick_signal = SIGPROF;
// Nothing else sends it, and unlike a real-time signal it never piles up.
inline constexpr int event_signal = SIGSTKFLT;

enum class SampleEvent {
  none,
  signal,  // event_signal, for this thread alone
  trap     // SIGTRAP, also for the threads that it starts from now on
};

// The best that works here.
SampleEvent available_sample_event();

class SampleSource {
 public:
  SampleSource(pid_t thread, long period_ns, SampleEvent event);
  SampleSource(const SampleSource&) = delete;
  SampleSource& operator=(const SampleSource&) = delete;
  ~SampleSource();

  // 0, or the errno with which it failed.
  int error() const { return error_; }

 private:
  std::optional<OpenEvent> event_;
  std::optional<timer_t> timer_;
  int error_ = 0;
};

}  // namespace benchrun::runner
