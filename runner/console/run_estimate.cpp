#include "console/run_estimate.hpp"

#include "plan/plan.hpp"
#include "plan/slicing.hpp"

namespace benchrun::runner {
namespace {

constexpr double start_up_seconds = 0.003;
// A fork holds its readings back for up to a second, and sends them together.
constexpr double held_back_seconds = 1;
constexpr double batch_gap_seconds = 0.05;

double window_seconds(const TrialSpec& trial, const IterationSettings& iterations) {
  return trial.id.mode == Mode::ss ? 0 : static_cast<double>(iterations.time.ns) / 1e9;
}

}  // namespace

RunEstimate::RunEstimate(const std::vector<Run>& runs) : runs_(runs) {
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

void RunEstimate::begin_fork(std::size_t run, double now) { running_ = Running{.run = run, .start = now}; }

// Only once a batch of readings is whole does its arrival show how long the fixtures took.
void RunEstimate::settle(Running& fork, double now) const {
  const int windows = fork.warmups + fork.iterations;
  if (windows == 0 || now - fork.start - fork.last_arrival < batch_gap_seconds) return;
  fork.untimed = std::max(0.0, fork.last_arrival - fork.reported);
  fork.settled_windows = windows;
  if (fork.first_windows != 0) return;
  fork.first_untimed = fork.untimed;
  fork.first_windows = windows;
}

void RunEstimate::add_iteration(const WindowReading& window, double now) {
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

void RunEstimate::end_fork(std::int64_t forks_left, double now) {
  Forks& forks = forks_[running_.value().run];
  forks.seconds += now - running_->start;
  ++forks.ended;
  forks.left = forks_left;
  running_.reset();
}

double RunEstimate::length_of_running(double now) const {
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

bool RunEstimate::is_lower_bound(double now) const {
  if (!running_ || running_->warmups + running_->iterations > 0) return false;
  const Forks& forks = forks_[running_->run];
  return forks.ended == 0 && now - running_->start > std::max(forks.nominal, 0.9 * held_back_seconds);
}

double RunEstimate::seconds_left(double now) const {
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
    if (running_->slow_window > 0 || running_->last_arrival > held_back_seconds) task.first_plan = task.total;
  }
  return time_left(tasks);
}

}  // namespace benchrun::runner
