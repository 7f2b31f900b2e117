#pragma once

#include "model/measurement.hpp"
#include "model/run.hpp"

namespace benchrun::runner {

// How long the forks that are left will take. It starts from the settings, and learns from every fork and
// from the iterations of the one that is running. All times are in seconds, on one clock of the caller's.
class RunEstimate {
 public:
  explicit RunEstimate(const std::vector<Run>& runs);

  void begin_fork(std::size_t run, double now);
  void add_iteration(const WindowReading& window, double now);
  // `forks_left` are those that its run is now expected to have.
  void end_fork(std::int64_t forks_left, double now);

  // Takes time in proportion to the number of runs.
  double seconds_left(double now) const;
  // True while a run's first fork is overdue and has reported nothing, so that its length is anybody's guess.
  bool is_lower_bound(double now) const;

 private:
  struct Forks {
    std::size_t family = 0;
    double nominal = 0;  // of one fork
    std::int64_t left = 0;
    double seconds = 0;  // of those that have ended
    int ended = 0;
  };

  struct Running {
    std::size_t run = 0;
    double start = 0;
    int warmups = 0, iterations = 0;
    double reported = 0;                         // the sum of its windows' times
    double slow_window = 0;                      // the last one's time, if it overran
    double last_arrival = 0;                     // since the start
    double first_untimed = 0, untimed = 0;       // outside windows, up to the first and the latest full batch
    int first_windows = 0, settled_windows = 0;  // that those two figures go with
  };

  void settle(Running& fork, double now) const;
  double length_of_running(double now) const;

  const std::vector<Run>& runs_;
  std::vector<Forks> forks_;
  std::optional<Running> running_;
};

}  // namespace benchrun::runner
