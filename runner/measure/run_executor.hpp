#pragma once

#include "analysis/scores.hpp"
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

  bool is_finished() const { return std::ranges::all_of(states_, &RunState::has_ended); }
  // What the forks of each run have taken, by its position.
  const std::map<std::size_t, double>& spent_ns() const { return spent_ns_; }

  // The runs that have an outcome so far, with their warnings and ratios, in the order of the table.
  std::vector<Result> results() const { return gather(false); }
  // The same, once, with the profilers' reports.
  std::vector<Result> final_results() { return gather(true); }

 private:
  struct Outcome {
    ForkMeasurement fork;
    int setup = 0;  // from 1; 0 for a fork that had its own
  };

  struct RunState {
    const Run& run;
    ResultBuilder builder;
    SetupAdvice advice;
    std::vector<std::unique_ptr<RunProfile>> profiles;  // one for each profiler
    std::string obstacle;                               // to copying
    bool has_failed_copy = false;
    double forks = 0;    // so far, with those of the warmup,
    double seconds = 0;  // and what they took
    bool has_ended = false;

    bool is_copied() const { return shares_setups(run.trial.settings) && obstacle.empty(); }
    void warn_of_copies(Result& result) const;
  };

  void stop_copying(RunState& state, const std::string& obstacle);
  Outcome run_fork(const ScheduledFork& scheduled);
  std::int64_t forks_to_add(const RunState& state, int number, double elapsed) const;
  std::vector<Result> gather(bool with_profiles) const;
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
  // The copies of a setup follow each other, so there is never more than one original.
  std::optional<SharedSetup> current_;
  std::pair<std::size_t, int> current_for_;  // a run and a setup
  std::deque<RunState> states_;              // of each run
  std::map<std::size_t, double> spent_ns_;
  bool gave_up_ = false;
};

}  // namespace benchrun::runner
