#include "worker/stop_timer.hpp"

namespace benchrun::runner {

StopTimer::StopTimer(std::function<void()> ring) : ring_(std::move(ring)), thread_([this] { watch(); }) {}

StopTimer::~StopTimer() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void StopTimer::arm(std::chrono::nanoseconds delay) {
  {
    const std::scoped_lock lock(mutex_);
    deadline_ = std::chrono::steady_clock::now() + delay;
  }
  changed_.notify_one();
}

void StopTimer::disarm() {
  const std::scoped_lock lock(mutex_);
  deadline_.reset();
}

void StopTimer::watch() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    if (!deadline_) {
      changed_.wait(lock);
    } else if (const auto deadline = *deadline_; std::chrono::steady_clock::now() < deadline) {
      changed_.wait_until(lock, deadline);
    } else {
      deadline_.reset();
      ring_();
    }
  }
}

}  // namespace benchrun::runner
