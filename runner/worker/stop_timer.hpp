#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace benchrun::runner {

// Rings at an iteration's deadline. A thread rather than a signal, which would cut short the benchmark's
// own sleeps and system calls.
class StopTimer {
 public:
  explicit StopTimer(std::function<void()> ring);
  ~StopTimer();

  void arm(std::chrono::nanoseconds delay);
  // Once this returns, it does not ring until it is armed again.
  void disarm();

 private:
  void watch();

  std::function<void()> ring_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace benchrun::runner
