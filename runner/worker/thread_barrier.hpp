#pragma once

#include <atomic>
#include <cstdint>

namespace benchrun::runner {

// A barrier that a failure can break. Waiters wake without taking a lock, which would let threads that are
// already running starve the rest.
class ThreadBarrier {
 public:
  explicit ThreadBarrier(std::uint32_t threads) : threads_(threads) {}

  // The last thread to arrive runs `alone` before any goes on. False once broken.
  template <class Work>
  bool meet(Work&& alone) {
    const std::uint32_t round = round_.load();
    if (broken_) return false;
    if (arrived_.fetch_add(1) + 1 == threads_) {
      alone();
      arrived_ = 0;
      next_round();
    } else {
      wait_past(round);
    }
    return !broken_;
  }

  bool meet() {
    return meet([] {});
  }

  void break_up() {
    broken_ = true;
    next_round();
  }

 private:
  void next_round();
  void wait_past(std::uint32_t round);

  std::uint32_t threads_;
  std::atomic<std::uint32_t> arrived_{0};
  std::atomic<std::uint32_t> round_{0};
  std::atomic<bool> broken_{false};
};

}  // namespace benchrun::runner
