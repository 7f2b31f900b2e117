#include "measure/run_executor.hpp"

#include <set>

#include "analysis/merge.hpp"
#include "console/replay.hpp"
#include "launch/process_fork.hpp"
#include "launch/unforked.hpp"

namespace benchrun::runner {

RunExecutor::RunExecutor(Host& host, const std::vector<Run>& runs, Log& log,
                         std::function<void(bool)> after_fork)
    : host_(host), runs_(runs), log_(log), story_(log, runs), after_fork_(std::move(after_fork)) {
  tallies_.reserve(runs.size());
  for (const Run& run : runs) {
    tallies_.emplace_back(run, host.invocation);
    profiles_.emplace_back();
    for (const auto& profiler : host.profilers) profiles_.back().push_back(profiler->begin_run(run.trial.id));
  }
}

void RunExecutor::run_all() {
  story_.header(*host_.invocation);
  run_forks();
  run_unforked();
  finished_ = true;
}

std::uint64_t RunExecutor::seed_of(const ScheduledFork& turn) const {
  return host_.options.fork_seed.value_or(
      stats::derive_seed(host_.invocation->seed, key_of(runs_[turn.run].trial.id), turn.fork));
}

void RunExecutor::run_forks() {
  Launcher& launcher = host_.launcher();
  launcher.on_output = [this](std::string_view bytes) { log_.relay(bytes); };
  launcher.on_tick = [this] { story_.show_progress(); };

  ForkSchedule schedule(runs_, host_.options.order == ForkOrder::interleaved, host_.invocation->seed);
  for (std::optional<ScheduledFork> turn; !gave_up_ && (turn = schedule.next());) {
    const Run& run = runs_[turn->run];
    story_.begin_fork(*turn);
    const auto fork = launcher.start(host_.request_for(run, seed_of(*turn)), host_.environment_for(run));
    while (const WindowReading* window = fork->next_reading()) story_.iteration(*window);
    record(*turn, fork->finish().measurement, &schedule);
  }
}

void RunExecutor::run_unforked() {
  std::set<const Catalog*> loaded;
  for (const Run& first : runs_) {
    if (gave_up_ || first.trial.settings.forks != 0 || !loaded.insert(first.catalog.get()).second) continue;
    after_fork_(true);
    host_.stop_forking();
    with_plugin_in_host(first.catalog->plugin.path, host_.options.plugin_args,
                        [&](const UnforkedTrial& run_trial) {
                          for (std::size_t index = 0; index < runs_.size() && !gave_up_; ++index) {
                            const Run& run = runs_[index];
                            if (run.catalog != first.catalog || run.trial.settings.forks != 0) continue;
                            const ScheduledFork turn{index, 0};
                            story_.begin_fork(turn);
                            log_.hide_progress();
                            ForkMeasurement trial =
                                run_trial(host_.request_for(run, seed_of(turn)), host_.environment_for(run));
                            for (const WindowReading& window : trial.windows) story_.iteration(window);
                            record(turn, std::move(trial), nullptr);
                          }
                        });
  }
}

void RunExecutor::record(const ScheduledFork& turn, ForkMeasurement fork, ForkSchedule* schedule) {
  const Run& run = runs_[turn.run];
  host_.review(run, fork);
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
    log_failure_details(log_, fork, replay_command(run, host_.options, seed_of(turn)));
    gave_up_ = host_.options.fail_on_error;
  }
  after_fork_(false);
}

std::vector<Result> RunExecutor::results() const {
  std::vector<Result> results;
  std::vector<const WarningInputs*> inputs;
  results.reserve(runs_.size());
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    if (!tallies_[i].has_outcome()) continue;
    Result& result = results.emplace_back(tallies_[i].result());
    // One call of each proves that it works, and nothing about its speed.
    if (host_.options.smoke) continue;
    inputs.push_back(&tallies_[i].inputs());
    result.warnings = setup_warnings(runs_[i], *inputs.back(), host_.conditions());
    for (Warning& warning : steadiness_warnings(result, *inputs.back(), host_.conditions())) {
      result.warnings.push_back(std::move(warning));
    }
  }
  if (!host_.options.smoke) warn_of_flat_sizes(results, inputs);
  if (!finished_) {
    for (Result& result : results) result.warnings.push_back(unfinished_warning());
  }
  return results;
}

std::vector<Result> RunExecutor::final_results() {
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
