#pragma once

#include <condition_variable>

#include "profilers/counting/counting.hpp"

namespace benchrun::runner {

// Rings at an iteration's deadline. A thread rather than a signal, which would cut short the benchmark's
// own sleeps and system calls.
class StopTimer {
 public:
  // While `ring` returns true it is repeated, for a second: a call may fall asleep just after it was woken.
  // It ends then, so that the host can tell when nothing is left to wake a thread.
  explicit StopTimer(std::function<bool()> ring) : ring_(std::move(ring)), thread_([this] { watch(); }) {}

  ~StopTimer() {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  // Lets it ring once a time is set.
  void enable() {
    const std::scoped_lock lock(mutex_);
    enabled_ = true;
  }

  // The earliest time that was set counts. May be called from any thread, and from `ring`.
  void ring_in(std::chrono::nanoseconds delay) {
    {
      const std::scoped_lock lock(mutex_);
      if (!enabled_ || ringing_) return;
      deadline_ = std::min(deadline_.value_or(Clock::time_point::max()), Clock::now() + delay);
      rings_left_ = most_rings;
    }
    changed_.notify_all();
  }

  // Once this returns, it is not ringing, and stays silent until it is enabled again.
  void disable() {
    std::unique_lock lock(mutex_);
    enabled_ = false;
    deadline_.reset();
    changed_.wait(lock, [this] { return !ringing_; });
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds between_rings{10};
  static constexpr int most_rings = 100;

  void watch() {
    std::unique_lock lock(mutex_);
    while (!closing_) {
      if (!deadline_) {
        changed_.wait(lock);
      } else if (const auto deadline = *deadline_; Clock::now() < deadline) {
        changed_.wait_until(lock, deadline);
      } else {
        deadline_.reset();
        ringing_ = true;
        lock.unlock();
        const bool again = ring_();
        lock.lock();
        ringing_ = false;
        if (again && enabled_ && --rings_left_ > 0) deadline_ = Clock::now() + between_rings;
        changed_.notify_all();
      }
    }
  }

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
