#include "commands/measuring.hpp"

#include <set>

#include "analysis/merge.hpp"
#include "commands/replay.hpp"
#include "launch/fork.hpp"
#include "launch/unforked.hpp"

namespace benchrun::runner {

Measuring::Measuring(Workbench& workbench, const std::vector<Run>& runs, Log& log,
                     std::function<void(bool)> after_fork)
    : workbench_(workbench), runs_(runs), log_(log), story_(log, runs), after_fork_(std::move(after_fork)) {
  tallies_.reserve(runs.size());
  for (const Run& run : runs) {
    tallies_.emplace_back(run, workbench.invocation);
    profiles_.emplace_back();
    for (const auto& profiler : workbench.profilers)
      profiles_.back().push_back(profiler->begin_run(run.trial.id));
  }
}

void Measuring::run_all() {
  story_.header(*workbench_.invocation);
  run_forks();
  run_unforked();
  finished_ = true;
}

std::uint64_t Measuring::seed_of(const Turn& turn) const {
  return workbench_.options.fork_seed.value_or(
      stats::derive_seed(workbench_.invocation->seed, key_of(runs_[turn.run].trial.id), turn.fork));
}

void Measuring::run_forks() {
  Launcher& launcher = workbench_.launcher();
  launcher.on_output = [this](std::string_view bytes) { log_.relay(bytes); };
  launcher.on_tick = [this] { story_.show_progress(); };

  Schedule schedule(runs_, workbench_.options.order == ForkOrder::interleaved, workbench_.invocation->seed);
  for (std::optional<Turn> turn; !gave_up_ && (turn = schedule.next());) {
    const Run& run = runs_[turn->run];
    story_.begin_fork(*turn);
    Fork fork(launcher, workbench_.request_for(run, seed_of(*turn)), workbench_.environment_for(run));
    while (const WindowReading* window = fork.next_reading()) story_.iteration(*window);
    record(*turn, fork.finish().measurement, &schedule);
  }
}

void Measuring::run_unforked() {
  std::set<const Catalog*> loaded;
  for (const Run& first : runs_) {
    if (gave_up_ || first.trial.settings.forks != 0 || !loaded.insert(first.catalog.get()).second) continue;
    after_fork_(true);
    workbench_.stop_forking();
    with_plugin_in_host(
        first.catalog->plugin.path, workbench_.options.plugin_args, [&](const UnforkedTrial& run_trial) {
          for (std::size_t index = 0; index < runs_.size() && !gave_up_; ++index) {
            const Run& run = runs_[index];
            if (run.catalog != first.catalog || run.trial.settings.forks != 0) continue;
            const Turn turn{index, 0};
            story_.begin_fork(turn);
            log_.hide_progress();
            ForkMeasurement trial =
                run_trial(workbench_.request_for(run, seed_of(turn)), workbench_.environment_for(run));
            for (const WindowReading& window : trial.windows) story_.iteration(window);
            record(turn, std::move(trial), nullptr);
          }
        });
  }
}

void Measuring::record(const Turn& turn, ForkMeasurement fork, Schedule* schedule) {
  const Run& run = runs_[turn.run];
  workbench_.review(run, fork);
  tallies_[turn.run].add_fork(turn.fork, fork);
  if (fork.summary && turn.fork >= 0) {
    const auto& profiles = profiles_[turn.run];
    for (std::size_t i = 0; i < profiles.size(); ++i) {
      if (profiles[i]) profiles[i]->add_fork(fork.summary->profiles.at(i).second);
    }
  }
  const bool over = fork.failure || fork.skip_reason;
  story_.end_fork(fork, over && schedule != nullptr ? schedule->drop(turn.run) : 0);
  if (fork.failure) {
    log_failure_details(log_, fork, replay_command(run, workbench_.options, seed_of(turn)));
    gave_up_ = workbench_.options.fail_on_error;
  }
  after_fork_(false);
}

std::vector<Result> Measuring::results() const {
  std::vector<Result> results;
  std::vector<const Evidence*> evidence;
  results.reserve(runs_.size());
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    if (!tallies_[i].has_outcome()) continue;
    Result& result = results.emplace_back(tallies_[i].result());
    // One call of each proves that it works, and nothing about its speed.
    if (workbench_.options.smoke) continue;
    evidence.push_back(&tallies_[i].evidence());
    result.warnings = setup_warnings(runs_[i], *evidence.back(), workbench_.circumstances());
    for (Warning& warning : steadiness_warnings(result, *evidence.back(), workbench_.circumstances())) {
      result.warnings.push_back(std::move(warning));
    }
  }
  if (!workbench_.options.smoke) warn_of_flat_sizes(results, evidence);
  if (!finished_) {
    for (Result& result : results) result.warnings.push_back(unfinished_warning());
  }
  return results;
}

std::vector<Result> Measuring::final_results() {
  std::vector<Result> all = results();
  auto result = all.begin();
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    if (!tallies_[i].has_outcome()) continue;
    for (const auto& profile : profiles_[i]) {
      if (profile && result->primary.count > 0) profile->finish(*result);
    }
    ++result;
  }
  return all;
}

}  // namespace benchrun::runner
