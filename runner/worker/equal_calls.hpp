#pragma once

#include <cstdint>
#include <mutex>

#include "model/measurement.hpp"

namespace benchrun::runner {

// Divides a timed window into rounds, in which all threads make the same number of calls. Rounds grow
// quickly, so that the threads seldom wait for each other.
class EqualCalls {
 public:
  explicit EqualCalls(bool threads_share_cpus) : threads_share_cpus_(threads_share_cpus) {}

  // Runs while all threads wait, as does plan_round().
  void begin(const Window& window);

  // A thread has reached the goal. Both figures count from the start of the window.
  void arrive(std::uint64_t calls, std::int64_t elapsed_ns);
  void plan_round();

  // The calls that each thread has made when the round ends.
  std::uint64_t goal() const { return goal_; }
  bool is_over() const { return over_; }
  // Threads that share CPUs run one after another. Their own times would then claim more calls per second
  // than the machine made, so the wait for the others counts too, unless it would pass for a slow sample.
  bool times_waits() const { return threads_share_cpus_ && window_.calls_per_sample == 0; }

 private:
  struct Progress {
    std::uint64_t calls = 0;
    std::int64_t elapsed_ns = 0;
  };

  void set_goal();

  const bool threads_share_cpus_;
  Window window_;
  std::mutex arriving_;
  Progress round_start_;
  Progress furthest_;
  double call_ns_ = 0;  // 0 until a round has shown it
  double largest_round_ = 0;
  std::uint64_t goal_ = 0;
  bool over_ = false;
};

}  // namespace benchrun::runner
