#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "analysis/result_builder.hpp"
#include "console/run_log.hpp"
#include "measure/host.hpp"

namespace benchrun::runner {

// Takes a plan through its forks, and keeps what they measured.
class RunExecutor {
 public:
  // `after_fork` is the chance to save; its argument says that the host is about to risk its life under -f 0.
  RunExecutor(Host& host, const std::vector<Run>& runs, Log& log, std::function<void(bool)> after_fork);

  // Throws Interrupted, or InputError if a fork cannot be started; what has finished is kept.
  void run_all();

  // The runs that have an outcome so far, with their warnings.
  std::vector<Result> results() const;
  // The same, once, with the profilers' reports.
  std::vector<Result> final_results();

 private:
  void run_forks();
  void run_unforked();
  std::uint64_t seed_of(const ScheduledFork& turn) const;
  void record(const ScheduledFork& turn, ForkMeasurement fork, ForkSchedule* schedule);

  Host& host_;
  const std::vector<Run>& runs_;
  Log& log_;
  RunLog story_;
  std::function<void(bool)> after_fork_;
  std::vector<ResultBuilder> tallies_;
  std::vector<std::vector<std::unique_ptr<RunProfile>>> profiles_;  // [run][profiler]
  bool gave_up_ = false;
  bool finished_ = false;
};

}  // namespace benchrun::runner
