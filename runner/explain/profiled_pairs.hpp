#pragma once

#include "analysis/scores.hpp"
#include "measure/pair_runner.hpp"

namespace benchrun::runner::explain {

using ForkPair = std::array<ForkMeasurement, 2>;

inline ForkChoices with_profilers(ForkChoices forks, std::vector<std::string> profilers) {
  forks.profilers = std::move(profilers);
  return forks;
}

// The base's, on one thread.
inline double time_of_operation_ns(const TrialSpec& trial, const Comparison& score) {
  const auto unit_ns = static_cast<double>(nanoseconds_in(trial.settings.unit));
  return trial.id.mode == Mode::thrpt ? unit_ns * trial.id.threads / score.base_score
                                      : unit_ns * score.base_score;
}

// Runs further pairs of a match as its verdict's were run, but with profilers of its own, and in silence.
class ProfiledPairs {
 public:
  // `profilers` are as for -prof. Throws InputError if one is not available.
  ProfiledPairs(Host& host, Layouts& layouts, Match match, std::vector<std::string> profilers)
      : match_(with_own_setups(std::move(match))),
        forks_(with_profilers(host.forks, std::move(profilers))),
        host_(host.trials, forks_, std::nullopt, &host.launcher()),
        cpu_(host.cpus),
        tools_{host_, silence_, layouts, cpu_, default_budget_ns, least_slice_ns},
        runner_(match_, tools_) {}

  // Has each later fork measure for about this long.
  void measure_for(double fork_ns) {
    constexpr double most_iterations = 200;
    const Run& candidate = match_.candidate;
    if (candidate.trial.id.mode == Mode::ss) return;
    // A state may not be made to last longer than the iterations of a run.
    double iteration_ns = fork_ns;
    for (const TrialSpec& alone :
         trials_of(*candidate.benchmark, host_.trials, host_.cpu_count(), ForkUse::alone))
      iteration_ns = std::clamp(static_cast<double>(alone.settings.measurement.time.ns), 1.0, iteration_ns);
    for (Run* run : {&match_.base, &match_.candidate}) {
      run->trial.settings.measurement.time.ns = std::llround(iteration_ns);
      run->trial.settings.measurement.count =
          static_cast<int>(std::min(most_iterations, std::round(fork_ns / iteration_ns)));
    }
  }

  // The first is a pilot. Nothing if it only showed how pairs have to be run. Throws InputError if a fork
  // fails.
  std::optional<ForkPair> next(std::optional<std::size_t> layout, PairLife life) {
    const bool is_pilot = !runner_.has_pace();
    PairOutcome outcome = runner_.run(layout, life, tools_.cpu);
    if (outcome.kind == PairOutcome::Kind::layouts_fail) throw InputError(outcome.cause);
    for (const std::size_t side : {1, 0}) {
      const ForkMeasurement& fork = outcome.forks[side];
      if (fork.skip_reason)
        throw InputError(fmt::format("the {} side skipped: {}", side_names[side], *fork.skip_reason));
      if (fork.failure && outcome.kind != PairOutcome::Kind::not_counted)
        throw InputError(fmt::format("the {} side failed in {}: {}", side_names[side], fork.failure->phase,
                                     fork.failure->message));
    }
    const bool is_whole = outcome.forks[0].summary && outcome.forks[1].summary;
    if (!is_whole || (outcome.kind != PairOutcome::Kind::measured && !is_pilot)) return std::nullopt;
    return std::move(outcome.forks);
  }

 private:
  // In slices about as short as the sampling period, each side loses another share of its samples.
  static constexpr double least_slice_ns = 2e6;

  // A copy of a set-up process would not inherit what a profiler has opened.
  static Match with_own_setups(Match match) {
    match.base.trial.settings.setups = match.candidate.trial.settings.setups = 0;
    return match;
  }

  Match match_;
  ForkChoices forks_;
  Host host_;
  Events silence_;
  SharedCpu cpu_;
  PairTools tools_;
  PairRunner runner_;
};

// Over all threads and measurement windows of a fork.
struct ForkTotals {
  ForkTotals(const Run& run, const ForkMeasurement& fork) : fork_(fork) {
    for (const WindowReading& window : fork.windows) {
      if (window.warmup) continue;
      operations += window_operations(run.trial, window);
      for (const ThreadReading& thread : window.threads) {
        ns += thread.wall_ns > 0 ? thread.ns * thread.running_ns() / static_cast<double>(thread.wall_ns)
                                 : thread.ns;
        waited = waited || thread.blocked;
      }
    }
  }

  // Of a probe's values with that label; NaN without any.
  double sum_of(const std::string& label) const {
    std::optional<double> sum;
    for (const WindowReading& window : fork_.windows) {
      for (const ProbeValue& value : window.probes) {
        if (!window.warmup && value.label == label) sum = sum.value_or(0) + value.amount;
      }
    }
    return sum.value_or(not_a_number);
  }

  double operations = 0;
  double ns = 0;  // without the time for which other work had the CPU
  bool waited = false;

 private:
  const ForkMeasurement& fork_;
};

// Not an InputError, which the engines would take for a fault of one fork.
struct OutOfTime {};

// While it lives, a wait for a fork ends with OutOfTime after `end_ns`, and what forks print is dropped.
class TimeLimit {
 public:
  TimeLimit(Launcher& launcher, double end_ns)
      : launcher_(launcher),
        end_ns_(end_ns),
        on_output_(std::exchange(launcher.on_output, [this](std::string_view) { check(); })),
        on_tick_(std::exchange(launcher.on_tick, [this] { check(); })) {}
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit() {
    launcher_.on_output = std::move(on_output_);
    launcher_.on_tick = std::move(on_tick_);
  }

  double left_ns() const { return end_ns_ - launcher_.now_ns(); }
  void check() const {
    if (left_ns() <= 0) throw OutOfTime();
  }

 private:
  Launcher& launcher_;
  double end_ns_;
  std::function<void(std::string_view)> on_output_;
  std::function<void()> on_tick_;
};

}  // namespace benchrun::runner::explain
