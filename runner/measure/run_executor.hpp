#pragma once

#include "analysis/result_builder.hpp"
#include "measure/host.hpp"
#include "measure/shared_setup.hpp"
#include "plan/fork_order.hpp"

namespace benchrun::runner {

// Throws InputError for a run with -f 0 that needs a process of its own.
void check_unforked(const std::vector<Run>& runs, const Host& host);

// Takes runs through their forks, and keeps what they measured.
class RunExecutor {
 public:
  // The chance to save. Its argument says that plugin code is about to run in the host, under -f 0.
  using AfterFork = std::function<void(bool urgent)>;

  RunExecutor(Host& host, const std::vector<Run>& runs, const Criteria& criteria, Events& events);

  // Both throw Interrupted, or InputError if a fork cannot be started; what has finished is kept.
  void run_all(const AfterFork& after_fork);
  // As a part of a comparison, and without the runs of -f 0.
  void run_unpaired(const AfterFork& after_fork);

  bool is_finished() const { return std::find(ended_.begin(), ended_.end(), false) == ended_.end(); }
  // What the forks of each run have taken, by its position.
  const std::map<std::size_t, double>& spent_ns() const { return spent_ns_; }

  // The runs that have an outcome so far, with their warnings and ratios, in the order of the table.
  std::vector<Result> results() const;
  // The same, once, with the profilers' reports.
  std::vector<Result> final_results();

 private:
  struct Outcome {
    ForkMeasurement fork;
    int setup = 0;  // from 1; 0 for a fork that had its own
  };
  struct Setups {
    SetupAdvice advice;
    std::string obstacle;
    bool has_failed_copy = false;
  };

  bool is_copied(std::size_t run) const;
  void stop_copying(std::size_t run, const std::string& obstacle);
  int seed_number(const ScheduledFork& scheduled) const;
  Outcome run_fork(const ScheduledFork& scheduled);
  void warn_of_copies(std::size_t run, Result& result) const;
  std::vector<Result> results_as_planned() const;
  void run_forks(const AfterFork& after_fork);
  void run_unforked(const AfterFork& after_fork);
  ForkRequest request_for(const ScheduledFork& scheduled) const;
  // Keeps what the fork measured. Returns false if its run cannot go on.
  bool record(const ScheduledFork& scheduled, ForkMeasurement& fork, int setup = 0);
  void conclude(const ScheduledFork& scheduled, const ForkMeasurement& fork, const ForksLeft& left);

  Host& host_;
  const std::vector<Run>& runs_;
  Criteria criteria_;
  Events& events_;
  std::vector<Setups> setups_;  // of each run
  // The copies of a setup follow each other, so there is never more than one original.
  std::optional<SharedSetup> current_;
  std::pair<std::size_t, int> current_for_;  // a run and a setup
  std::vector<ResultBuilder> builders_;
  std::vector<std::vector<std::unique_ptr<RunProfile>>> profiles_;  // [run][profiler]
  std::vector<bool> ended_;
  std::map<std::size_t, double> spent_ns_;
  bool gave_up_ = false;
};

}  // namespace benchrun::runner
