#pragma once

#include "plan/plan.hpp"
#include "plan/slicing.hpp"

namespace benchrun::runner {

inline constexpr double start_up_seconds = 0.003;
// A fork holds its readings back for up to a second, and sends them together.
inline constexpr double held_back_seconds = 1;
inline constexpr double batch_gap_seconds = 0.05;

inline double window_seconds(const TrialSpec& trial, const IterationSettings& iterations) {
  return trial.id.mode == Mode::ss ? 0 : static_cast<double>(iterations.time.ns) / 1e9;
}

// How long the forks that are left will take. It starts from the settings, and learns from every fork and
// from the iterations of the one that is running. All times are in seconds, on one clock of the caller's.
class RunEstimate {
 public:
  explicit RunEstimate(const std::vector<Run>& runs) : runs_(runs) {
    std::map<const void*, double> shared_warmup_ns;
    std::map<std::string, std::size_t> families;
    for (const Run& run : runs) {
      const auto [shared, is_new] = shared_warmup_ns.try_emplace(run.warm_first.get());
      for (std::size_t i = 0; is_new && i < run.warm_first->size(); ++i)
        shared->second += nominal_warmup_ns((*run.warm_first)[i]);
      const double mixed_ns = run.mixed_warmup ? nominal_warmup_ns(run.trial) : 0;
      const Settings& settings = run.trial.settings;
      forks_.push_back(
          {.family = families.try_emplace(in_family(run.trial.id).name, families.size()).first->second,
           .nominal = start_up_seconds + (shared->second + mixed_ns + nominal_fork_ns(run.trial)) / 1e9,
           .left = settings.forks == 0 ? 1 : std::int64_t{settings.forks} + settings.warmup_forks});
    }
  }

  void begin_fork(std::size_t run, double now) { running_ = Running{.run = run, .start = now}; }

  void add_iteration(const WindowReading& window, double now) {
    Running& fork = running_.value();
    settle(fork, now);
    const TrialSpec& trial = runs_[fork.run].trial;
    std::int64_t ns = window.process_wall_ns;
    for (const ThreadReading& thread : window.threads) ns = std::max(ns, thread.wall_ns);
    const double seconds = static_cast<double>(ns) / 1e9;
    const double nominal =
        window_seconds(trial, window.warmup ? trial.settings.warmup : trial.settings.measurement);
    ++(window.warmup ? fork.warmups : fork.iterations);
    fork.reported += seconds;
    fork.slow_window = seconds > 1.2 * nominal ? seconds : 0;
    fork.last_arrival = now - fork.start;
  }

  // `forks_left` are those that its run is now expected to have.
  void end_fork(std::int64_t forks_left, double now) {
    Forks& forks = forks_[running_.value().run];
    forks.seconds += now - running_->start;
    ++forks.ended;
    forks.left = forks_left;
    running_.reset();
  }

  // Takes time in proportion to the number of runs.
  double seconds_left(double now) const {
    std::vector<Task> tasks;
    tasks.reserve(forks_.size());
    for (const Forks& forks : forks_) {
      const auto count = static_cast<double>(std::max<std::int64_t>(1, forks.ended + forks.left));
      const double plan = forks.ended > 0 ? count * forks.seconds / forks.ended : 0;
      tasks.push_back({forks.family, count, count * forks.nominal, plan, plan, forks.seconds});
    }
    if (!running_) return time_left(tasks);
    Task& task = tasks[running_->run];
    const Forks& forks = forks_[running_->run];
    const double elapsed = now - running_->start;
    task.spent += elapsed;
    if (forks.ended > 0) {
      task.total += std::max(0.0, elapsed - forks.seconds / forks.ended);
    } else {
      task.total = task.parts * length_of_running(now);
      if (running_->slow_window > 0 || running_->last_arrival > held_back_seconds)
        task.first_plan = task.total;
    }
    return time_left(tasks);
  }

  // True while a run's first fork is overdue and has reported nothing, so that its length is anybody's guess.
  bool is_lower_bound(double now) const {
    if (!running_ || running_->warmups + running_->iterations > 0) return false;
    const Forks& forks = forks_[running_->run];
    return forks.ended == 0 && now - running_->start > std::max(forks.nominal, 0.9 * held_back_seconds);
  }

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

  // Only once a batch of readings is whole does its arrival show how long the fixtures took.
  void settle(Running& fork, double now) const {
    const int windows = fork.warmups + fork.iterations;
    if (windows == 0 || now - fork.start - fork.last_arrival < batch_gap_seconds) return;
    fork.untimed = std::max(0.0, fork.last_arrival - fork.reported);
    fork.settled_windows = windows;
    if (fork.first_windows != 0) return;
    fork.first_untimed = fork.untimed;
    fork.first_windows = windows;
  }

  double length_of_running(double now) const {
    Running fork = running_.value();
    settle(fork, now);
    const TrialSpec& trial = runs_[fork.run].trial;
    const Settings& settings = trial.settings;
    const double between =
        fork.settled_windows > fork.first_windows
            ? std::max(0.0, fork.untimed - fork.first_untimed) / (fork.settled_windows - fork.first_windows)
            : 0;
    const auto rest = [&](const IterationSettings& iterations, int done) {
      return std::max(0, iterations.count - done) *
             (std::max(window_seconds(trial, iterations), fork.slow_window) + between);
    };
    const int unsettled = fork.warmups + fork.iterations - fork.settled_windows;
    return std::max(now - fork.start, fork.reported + fork.untimed + unsettled * between +
                                          rest(settings.warmup, fork.warmups) +
                                          rest(settings.measurement, fork.iterations));
  }

  const std::vector<Run>& runs_;
  std::vector<Forks> forks_;
  std::optional<Running> running_;
};

}  // namespace benchrun::runner
