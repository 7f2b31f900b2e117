#pragma once

#include "analysis/scores.hpp"
#include "analysis/unpaired.hpp"
#include "measure/shared_setup.hpp"
#include "plan/fork_order.hpp"

namespace benchrun::runner {

// Throws InputError for a run with -f 0 that needs a process of its own.
inline void check_unforked(const std::vector<Run>& runs, const Host& host) {
  for (const Run& run : runs) {
    if (run.trial.settings.forks == 0 && host.trials.precision.target)
      throw InputError(run.trial.id.name + ": -f 0 starts no process, so --precision cannot add forks");
    if (run.trial.settings.forks != 0 ||
        (host.forks.wrap.empty() && host.environment_for(run).preload.empty()))
      continue;
    throw InputError(run.trial.id.name + ": -f 0 starts no process, so nothing can be wrapped or preloaded");
  }
}

// Takes runs through their forks, and keeps what they measured.
class RunExecutor {
 public:
  // The chance to save. Its argument says that plugin code is about to run in the host, under -f 0.
  using AfterFork = std::function<void(bool urgent)>;

  RunExecutor(Host& host, const std::vector<Run>& runs, const Criteria& criteria, Events& events)
      : host_(host), runs_(runs), criteria_(criteria), events_(events) {
    for (const Run& run : runs) {
      states_.push_back({run, ResultBuilder(run, host.invocation()), SetupAdvice(events, run.trial.id)});
      for (const auto& profiler : host.profilers)
        states_.back().profiles.push_back(profiler->begin_run(run.trial.id));
    }
  }

  // Both throw Interrupted, or InputError if a fork cannot be started; what has finished is kept.
  void run_all(const AfterFork& after_fork) {
    events_.runs_begin(runs_, host_.trials, host_.invocation().get());
    run_forks(after_fork);
    run_unforked(after_fork);
  }

  // As a part of a comparison, and without the runs of -f 0.
  void run_unpaired(const AfterFork& after_fork) {
    events_.runs_begin(runs_, host_.trials, nullptr);
    run_forks(after_fork);
  }

  bool is_finished() const { return std::ranges::all_of(states_, &RunState::has_ended); }
  // What the forks of each run have taken, by its position.
  const std::map<std::size_t, double>& spent_ns() const { return spent_ns_; }

  // The runs that have an outcome so far, with their warnings and ratios, in the order of the table.
  std::vector<Result> results() const { return gather(false); }
  // The same, once, with the profilers' reports.
  std::vector<Result> final_results() { return gather(true); }

 private:
  static constexpr double default_seconds = 10;
  // A run whose forks are slow would otherwise get none.
  static constexpr double default_times_planned = 4;

  static double seconds_in(TimeSpan span) { return static_cast<double>(span.ns) / 1e9; }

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

    void warn_of_copies(Result& result) const {
      if (has_failed_copy) result.warnings.push_back(failed_copy_warning(obstacle));
      const std::size_t copies = fork_means(result.primary).size();
      const std::size_t setups = independent_means(result.primary).size();
      if (setups == copies || setups >= fewest_setups) return;
      result.warnings.push_back(
          {"few-setups",
           fmt::format("its {} forks are copies of {} setup{}, so it has no fork error\n"
                       "Copies share a setup's luck, such as a hash seed, and Error does not cover that. "
                       "Use --setups {} or more.",
                       copies, setups, setups == 1 ? "" : "s", fewest_setups)});
    }
  };

  void stop_copying(RunState& state, const std::string& obstacle) {
    state.obstacle = obstacle;
    events_.adapted(state.run.trial.id, Adaptation::own_setups, obstacle);
    current_.reset();
  }

  // Runs it as a copy where --setups asks for that.
  Outcome run_fork(const ScheduledFork& scheduled) {
    const ForkRequest request = request_for(scheduled);
    const Run& run = runs_[scheduled.run];
    RunState& state = states_[scheduled.run];
    const Environment environment = host_.environment_for(run);
    const auto measure = [this](const std::unique_ptr<Fork>& fork) {
      while (const WindowReading* window = fork->next_reading()) events_.iteration_ended(*window);
      return fork->finish().measurement;
    };

    const std::string general_obstacle = obstacle_to_sharing(host_);
    if (state.is_copied() && !general_obstacle.empty()) stop_copying(state, general_obstacle);
    if (!state.is_copied()) {
      current_.reset();
      ForkMeasurement fork = measure(host_.launcher().start(request, environment));
      if (run.trial.settings.setups == 0 && general_obstacle.empty()) state.advice.note_own_setups({&fork});
      return {std::move(fork)};
    }

    const std::pair wanted{scheduled.run, setup_of(run.trial.settings, scheduled.fork)};
    if (!current_ || current_for_ != wanted) current_.emplace();
    current_for_ = wanted;
    Outcome outcome{measure(current_->start(host_.launcher(), request, environment))};
    if (!current_->accepts(outcome.fork)) {
      outcome.fork = measure(host_.launcher().start(request, environment));
      // Then copying was not the cause.
      if (outcome.fork.failure) return outcome;
      state.has_failed_copy = current_->has_failed_copy;
    } else if (current_->gave_copy) {
      outcome.setup = wanted.second;
      if (!run.benchmark->manual_time && current_->saves_little(outcome.fork))
        state.advice.note_small_saving();
    }
    if (!current_->obstacle.empty() && !outcome.fork.failure) stop_copying(state, current_->obstacle);
    return outcome;
  }

  // How many forks --precision will probably add to those that are planned. `number` is that of the latest:
  // it counts from 1, and warmup forks down from -1. `elapsed` is the time of all runs so far, in seconds.
  std::int64_t forks_to_add(const RunState& state, int number, double elapsed) const {
    const PrecisionChoices& choices = host_.trials.precision;
    if (!choices.target || number < 1) return 0;
    Result result = state.builder.result();
    apply_precision(result, *choices.target);
    if (has_reached_precision(result)) return 0;

    const Settings& settings = state.run.trial.settings;
    const double planned = std::max(number, settings.forks);
    const double fork_seconds = std::max(state.seconds / state.forks, 1e-6);
    double affordable = choices.budget
                            ? seconds_in(*choices.budget) / fork_seconds
                            : std::max(default_seconds / fork_seconds,
                                       default_times_planned * (settings.forks + settings.warmup_forks));
    affordable -= settings.warmup_forks + planned;
    if (choices.total_budget)
      affordable = std::min(affordable, (seconds_in(*choices.total_budget) - elapsed) / fork_seconds);
    if (affordable < 1) return 0;

    const double wanted = std::fmax(forks_for_precision(result) - planned, number >= settings.forks ? 1 : 0);
    return static_cast<std::int64_t>(std::min({wanted, affordable, 1e9}));
  }

  std::vector<Result> gather(bool with_profiles) const {
    std::vector<Result> results;
    std::vector<const RunState*> sources;
    std::vector<const WarningInputs*> inputs;
    results.reserve(states_.size());
    for (const RunState& state : states_) {
      if (!state.builder.has_outcome()) continue;
      sources.push_back(&state);
      Result& result = results.emplace_back(state.builder.result());
      result.criteria = criteria_;
      result.ratio = state.run.ratio;
      if (const std::optional<double> target = host_.trials.precision.target)
        apply_precision(result, *target);
      // One call of each proves that it works, and nothing about its speed.
      if (host_.trials.smoke) continue;
      inputs.push_back(&state.builder.inputs());
      result.warnings = setup_warnings(state.run, *inputs.back(), host_.conditions());
      state.warn_of_copies(result);
      for (Warning& warning : steadiness_warnings(result, *inputs.back(), host_.conditions()))
        result.warnings.push_back(std::move(warning));
      if (const auto warning = imprecise_warning(result); warning && state.has_ended)
        result.warnings.push_back(*warning);
    }
    if (!host_.trials.smoke) warn_of_flat_sizes(results, inputs);
    if (!is_finished()) {
      for (Result& result : results) result.warnings.push_back(unfinished_warning());
    }
    fill_ratios(results);
    for (std::size_t i = 0; with_profiles && i < results.size(); ++i) {
      for (const auto& profile : sources[i]->profiles) {
        if (profile && results[i].primary.count > 0) profile->finish(results[i]);
      }
    }
    sort_rows(results);
    return results;
  }

  void run_forks(const AfterFork& after_fork) {
    Launcher& launcher = host_.launcher();
    launcher.on_output = [this](std::string_view bytes) { events_.output(bytes); };
    launcher.on_tick = [this] { events_.fork_goes_on(); };

    ForkSchedule schedule(runs_, host_.forks.order == ForkOrder::interleaved, host_.invocation()->seed);
    const double start_ns = launcher.now_ns();
    double last_end_ns = start_ns;
    for (std::optional<ScheduledFork> scheduled; !gave_up_ && (scheduled = schedule.next());) {
      events_.fork_begins(*scheduled);
      auto [measurement, setup] = run_fork(*scheduled);
      const double now_ns = launcher.now_ns();
      const double seconds = (now_ns - std::exchange(last_end_ns, now_ns)) / 1e9;
      RunState& state = states_[scheduled->run];
      ++state.forks;
      state.seconds += seconds;
      spent_ns_[state.run.position] += 1e9 * seconds;
      const bool goes_on = record(*scheduled, measurement, setup);
      if (!goes_on) schedule.drop(scheduled->run);
      const std::int64_t added =
          goes_on ? forks_to_add(state, scheduled->fork, (now_ns - start_ns) / 1e9) : 0;
      const std::int64_t expected = schedule.forks_left(scheduled->run) + added;
      if (added > 0 && scheduled->fork >= state.run.trial.settings.forks) schedule.add_fork(scheduled->run);
      conclude(*scheduled, measurement, {schedule.forks_left(scheduled->run), expected});
      after_fork(false);
    }
    current_.reset();
    launcher.on_tick = nullptr;
  }

  void run_unforked(const AfterFork& after_fork) {
    std::set<const Catalog*> loaded;
    for (const Run& first : runs_) {
      if (gave_up_ || first.trial.settings.forks != 0 || !loaded.insert(first.catalog.get()).second) continue;
      after_fork(true);
      host_.stop_forking();
      with_plugin_in_host(*first.catalog, host_.forks.plugin_args, [&](const UnforkedTrial& run_trial) {
        for (std::size_t index = 0; index < runs_.size() && !gave_up_; ++index) {
          const Run& run = runs_[index];
          if (run.catalog != first.catalog || run.trial.settings.forks != 0) continue;
          const ScheduledFork scheduled{index, 0};
          events_.fork_begins(scheduled);
          events_.yield_terminal();
          ForkMeasurement trial = run_trial(request_for(scheduled), host_.environment_for(run));
          for (const WindowReading& window : trial.windows) events_.iteration_ended(window);
          record(scheduled, trial);
          conclude(scheduled, trial, {});
          after_fork(false);
        }
      });
    }
  }

  ForkRequest request_for(const ScheduledFork& scheduled) const {
    const Run& run = runs_[scheduled.run];
    // Copies keep the seed of their setup.
    const bool is_copy = states_[scheduled.run].is_copied() && obstacle_to_sharing(host_).empty();
    const int number = is_copy ? setup_of(run.trial.settings, scheduled.fork) : scheduled.fork;
    const std::uint64_t seed = stats::derive_seed(host_.invocation()->seed, key_of(run.trial.id), number);
    ForkRequest request = host_.request_for(run, host_.forks.fork_seed.value_or(seed));
    request.report_at_once = events_.wants_details();
    return request;
  }

  // Keeps what the fork measured. Returns false if its run cannot go on.
  bool record(const ScheduledFork& scheduled, ForkMeasurement& fork, int setup = 0) {
    RunState& state = states_[scheduled.run];
    host_.review(state.run, fork);
    state.builder.add_fork(scheduled.fork, fork, setup);
    if (fork.summary && scheduled.fork >= 0) {
      for (std::size_t i = 0; i < state.profiles.size(); ++i) {
        if (state.profiles[i]) state.profiles[i]->add_fork(fork.summary->profiles.at(i).second);
      }
    }
    return !fork.failure && !fork.skip_reason;
  }

  void conclude(const ScheduledFork& scheduled, const ForkMeasurement& fork, const ForksLeft& left) {
    const Run& run = runs_[scheduled.run];
    if (left.certain == 0) states_[scheduled.run].has_ended = true;
    events_.fork_ended(fork, left);
    if (fork.failure) {
      events_.fork_failed({run, host_.trials, host_.forks, request_for(scheduled).seed}, fork, nullptr);
      gave_up_ = criteria_.fail_on_error;
    }
  }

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
