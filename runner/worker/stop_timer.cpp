#include "worker/stop_timer.hpp"

#include <algorithm>
#include <utility>

namespace benchrun::runner {
namespace {

constexpr std::chrono::milliseconds between_rings{10};
constexpr int most_rings = 100;

}  // namespace

StopTimer::StopTimer(std::function<bool()> ring) : ring_(std::move(ring)), thread_([this] { watch(); }) {}

StopTimer::~StopTimer() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void StopTimer::enable() {
  const std::scoped_lock lock(mutex_);
  enabled_ = true;
}

void StopTimer::ring_in(std::chrono::nanoseconds delay) {
  {
    const std::scoped_lock lock(mutex_);
    if (!enabled_ || ringing_) return;
    deadline_ = std::min(deadline_.value_or(Clock::time_point::max()), Clock::now() + delay);
    rings_left_ = most_rings;
  }
  changed_.notify_all();
}

void StopTimer::disable() {
  std::unique_lock lock(mutex_);
  enabled_ = false;
  deadline_.reset();
  changed_.wait(lock, [this] { return !ringing_; });
}

void StopTimer::watch() {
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

}  // namespace benchrun::runner
