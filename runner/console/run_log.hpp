#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "console/log.hpp"
#include "model/measurement.hpp"
#include "plan/fork_order.hpp"

namespace benchrun::runner {

// The log of a run: its settings, a line for each fork, and the time left.
class RunLog {
 public:
  RunLog(Log& log, const std::vector<Run>& runs);

  void header(const InvocationFacts& invocation);
  void begin_fork(const ScheduledFork& scheduled);
  void iteration(const WindowReading& window);
  // `dropped` forks of the same run will now not happen.
  void end_fork(const ForkMeasurement& fork, std::int64_t dropped);
  void show_progress();

 private:
  using Clock = std::chrono::steady_clock;

  std::string fork_name() const;

  Log& log_;
  const std::vector<Run>& runs_;
  // Forks are expected to take their nominal time, until one of the same run has shown better.
  std::vector<double> fork_seconds_;
  std::vector<std::int64_t> forks_left_;
  double seconds_left_ = 0;
  std::int64_t forks_total_ = 0;
  std::int64_t forks_done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point fork_start_ = start_;
  ScheduledFork scheduled_;
  int warmups_seen_ = 0;
  int iterations_seen_ = 0;
};

}  // namespace benchrun::runner
