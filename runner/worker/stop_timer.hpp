#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "profilers/counting/background.hpp"

namespace benchrun::runner {

// Rings at an iteration's deadline. A thread rather than a signal, which would cut short the benchmark's
// own sleeps and system calls.
class StopTimer {
 public:
  // While `ring` returns true it is repeated, for a second: a call may fall asleep just after it was woken.
  // It ends then, so that the host can tell when nothing is left to wake a thread.
  explicit StopTimer(std::function<bool()> ring);
  ~StopTimer();

  // Lets it ring once a time is set.
  void enable();
  // The earliest time that was set counts. May be called from any thread, and from `ring`.
  void ring_in(std::chrono::nanoseconds delay);
  // Once this returns, it is not ringing, and stays silent until it is enabled again.
  void disable();

 private:
  using Clock = std::chrono::steady_clock;

  void watch();

  std::function<bool()> ring_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Clock::time_point> deadline_;
  int rings_left_ = 0;
  bool enabled_ = false;
  bool ringing_ = false;
  bool closing_ = false;
  std::thread thread_;
  const OwnThread mark_{thread_.native_handle()};
};

}  // namespace benchrun::runner
