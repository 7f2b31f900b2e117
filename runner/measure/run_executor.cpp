#include "measure/run_executor.hpp"

#include "analysis/unpaired.hpp"
#include "analysis/warning_ids.hpp"

namespace benchrun::runner {
namespace {

constexpr double default_seconds = 10;
// A run whose forks are slow would otherwise get none.
constexpr double default_times_planned = 4;

double seconds_in(TimeSpan span) { return static_cast<double>(span.ns) / 1e9; }

// Decides for --precision whether a run gets one more fork than it has.
class AddedForks {
 public:
  struct Outlook {
    bool adds_one = false;
    std::int64_t expected = 0;  // beyond those that are planned, that one included
  };

  AddedForks(const PrecisionChoices& choices, const std::vector<Run>& runs)
      : choices_(choices), runs_(runs), spent_(runs.size()) {}

  // After each fork that ended well. `number` counts from 1, and warmup forks down from -1. `elapsed` is the
  // time of all runs so far; both times are in seconds.
  Outlook after_fork(std::size_t run, int number, double seconds, double elapsed,
                     const ResultBuilder& so_far) {
    Spent& spent = spent_[run];
    spent.seconds += seconds;
    ++spent.forks;
    if (!choices_.target || number < 1) return {};
    Result result = so_far.result();
    apply_precision(result, *choices_.target);
    if (has_reached_precision(result)) return {};

    const Settings& settings = runs_[run].trial.settings;
    const double planned = std::max(number, settings.forks);
    const double fork_seconds = std::max(spent.seconds / spent.forks, 1e-6);
    double affordable = choices_.budget
                            ? seconds_in(*choices_.budget) / fork_seconds
                            : std::max(default_seconds / fork_seconds,
                                       default_times_planned * (settings.forks + settings.warmup_forks));
    affordable -= settings.warmup_forks + planned;
    if (choices_.total_budget)
      affordable = std::min(affordable, (seconds_in(*choices_.total_budget) - elapsed) / fork_seconds);
    if (affordable < 1) return {};

    const bool adds_one = number >= settings.forks;
    const double wanted = std::fmax(forks_for_precision(result) - planned, adds_one ? 1 : 0);
    return {adds_one, static_cast<std::int64_t>(std::min({wanted, affordable, 1e9}))};
  }

 private:
  struct Spent {
    double seconds = 0;
    double forks = 0;
  };

  const PrecisionChoices& choices_;
  const std::vector<Run>& runs_;
  std::vector<Spent> spent_;
};

}  // namespace

void check_unforked(const std::vector<Run>& runs, const Host& host) {
  for (const Run& run : runs) {
    if (run.trial.settings.forks == 0 && host.trials.precision.target)
      throw InputError(run.trial.id.name + ": -f 0 starts no process, so --precision cannot add forks");
    if (run.trial.settings.forks != 0 ||
        (host.forks.wrap.empty() && host.environment_for(run).preload.empty()))
      continue;
    throw InputError(run.trial.id.name + ": -f 0 starts no process, so nothing can be wrapped or preloaded");
  }
}

RunExecutor::RunExecutor(Host& host, const std::vector<Run>& runs, const Criteria& criteria, Events& events)
    : host_(host), runs_(runs), criteria_(criteria), events_(events), ended_(runs.size()) {
  builders_.reserve(runs.size());
  for (const Run& run : runs) {
    builders_.emplace_back(run, host.invocation());
    setups_.push_back({SetupAdvice(events, run.trial.id)});
    profiles_.emplace_back();
    for (const auto& profiler : host.profilers) profiles_.back().push_back(profiler->begin_run(run.trial.id));
  }
}

void RunExecutor::run_all(const AfterFork& after_fork) {
  events_.runs_begin(runs_, host_.trials, host_.invocation().get());
  run_forks(after_fork);
  run_unforked(after_fork);
}

void RunExecutor::run_unpaired(const AfterFork& after_fork) {
  events_.runs_begin(runs_, host_.trials, nullptr);
  run_forks(after_fork);
}

ForkRequest RunExecutor::request_for(const ScheduledFork& scheduled) const {
  const Run& run = runs_[scheduled.run];
  const std::uint64_t seed =
      stats::derive_seed(host_.invocation()->seed, key_of(run.trial.id), seed_number(scheduled));
  ForkRequest request = host_.request_for(run, host_.forks.fork_seed.value_or(seed));
  request.report_at_once = events_.wants_details();
  return request;
}

bool RunExecutor::is_copied(std::size_t run) const {
  return shares_setups(runs_[run].trial.settings) && setups_[run].obstacle.empty();
}

void RunExecutor::stop_copying(std::size_t run, const std::string& obstacle) {
  setups_[run].obstacle = obstacle;
  events_.adapted(runs_[run].trial.id, Adaptation::own_setups, obstacle);
  current_.reset();
}

// The fork whose seed this one has: copies keep that of their setup.
int RunExecutor::seed_number(const ScheduledFork& scheduled) const {
  if (!is_copied(scheduled.run) || !obstacle_to_sharing(host_).empty()) return scheduled.fork;
  return setup_of(runs_[scheduled.run].trial.settings, scheduled.fork);
}

// Runs it as a copy where --setups asks for that.
RunExecutor::Outcome RunExecutor::run_fork(const ScheduledFork& scheduled) {
  const ForkRequest request = request_for(scheduled);
  const Run& run = runs_[scheduled.run];
  Setups& own = setups_[scheduled.run];
  const Environment environment = host_.environment_for(run);
  const auto measure = [this](const std::unique_ptr<Fork>& fork) {
    while (const WindowReading* window = fork->next_reading()) events_.iteration_ended(*window);
    return fork->finish().measurement;
  };

  const std::string general_obstacle = obstacle_to_sharing(host_);
  if (is_copied(scheduled.run) && !general_obstacle.empty()) stop_copying(scheduled.run, general_obstacle);
  if (!is_copied(scheduled.run)) {
    current_.reset();
    ForkMeasurement fork = measure(host_.launcher().start(request, environment));
    if (run.trial.settings.setups == 0 && general_obstacle.empty()) own.advice.note_own_setups({&fork});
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
    own.has_failed_copy = current_->has_failed_copy();
  } else if (current_->gave_copy()) {
    outcome.setup = wanted.second;
    if (!run.benchmark->manual_time && current_->saves_little(outcome.fork)) own.advice.note_small_saving();
  }
  if (!current_->obstacle().empty() && !outcome.fork.failure)
    stop_copying(scheduled.run, current_->obstacle());
  return outcome;
}

void RunExecutor::warn_of_copies(std::size_t run, Result& result) const {
  if (setups_[run].has_failed_copy) result.warnings.push_back(failed_copy_warning(setups_[run].obstacle));
  const std::size_t forks = fork_means(result.primary).size();
  const std::size_t setups = independent_means(result.primary).size();
  if (setups == forks || setups >= fewest_setups) return;
  result.warnings.push_back(
      {"few-setups",
       fmt::format("its {} forks are copies of {} setup{}, so it has no fork error\n"
                   "Copies share a setup's luck, such as a hash seed, and Error does not cover that. "
                   "Use --setups {} or more.",
                   forks, setups, setups == 1 ? "" : "s", fewest_setups)});
}

void RunExecutor::run_forks(const AfterFork& after_fork) {
  Launcher& launcher = host_.launcher();
  launcher.on_output = [this](std::string_view bytes) { events_.output(bytes); };
  launcher.on_tick = [this] { events_.fork_goes_on(); };

  ForkSchedule schedule(runs_, host_.forks.order == ForkOrder::interleaved, host_.invocation()->seed);
  AddedForks added(host_.trials.precision, runs_);
  const double start_ns = launcher.now_ns();
  double last_end_ns = start_ns;
  for (std::optional<ScheduledFork> scheduled; !gave_up_ && (scheduled = schedule.next());) {
    events_.fork_begins(*scheduled);
    auto [measurement, setup] = run_fork(*scheduled);
    AddedForks::Outlook outlook;
    const double now_ns = launcher.now_ns();
    const double seconds = (now_ns - std::exchange(last_end_ns, now_ns)) / 1e9;
    spent_ns_[runs_[scheduled->run].position] += 1e9 * seconds;
    if (record(*scheduled, measurement, setup)) {
      outlook = added.after_fork(scheduled->run, scheduled->fork, seconds, (now_ns - start_ns) / 1e9,
                                 builders_[scheduled->run]);
    } else {
      schedule.drop(scheduled->run);
    }
    const std::int64_t expected = schedule.forks_left(scheduled->run) + outlook.expected;
    if (outlook.adds_one) schedule.add_fork(scheduled->run);
    conclude(*scheduled, measurement, {schedule.forks_left(scheduled->run), expected});
    after_fork(false);
  }
  current_.reset();
  launcher.on_tick = nullptr;
}

void RunExecutor::run_unforked(const AfterFork& after_fork) {
  std::set<const Catalog*> loaded;
  for (const Run& first : runs_) {
    if (gave_up_ || first.trial.settings.forks != 0 || !loaded.insert(first.catalog.get()).second) continue;
    after_fork(true);
    host_.stop_forking();
    with_plugin_in_host(
        first.catalog->plugin.path, host_.forks.plugin_args, [&](const UnforkedTrial& run_trial) {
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

bool RunExecutor::record(const ScheduledFork& scheduled, ForkMeasurement& fork, int setup) {
  const Run& run = runs_[scheduled.run];
  host_.review(run, fork);
  builders_[scheduled.run].add_fork(scheduled.fork, fork, setup);
  if (fork.summary && scheduled.fork >= 0) {
    const auto& profiles = profiles_[scheduled.run];
    for (std::size_t i = 0; i < profiles.size(); ++i) {
      if (profiles[i]) profiles[i]->add_fork(fork.summary->profiles.at(i).second);
    }
  }
  return !fork.failure && !fork.skip_reason;
}

void RunExecutor::conclude(const ScheduledFork& scheduled, const ForkMeasurement& fork,
                           const ForksLeft& left) {
  const Run& run = runs_[scheduled.run];
  if (left.certain == 0) ended_[scheduled.run] = true;
  events_.fork_ended(fork, left);
  if (fork.failure) {
    events_.fork_failed({run, host_.trials, host_.forks, request_for(scheduled).seed}, fork, nullptr);
    gave_up_ = criteria_.fail_on_error;
  }
}

std::vector<Result> RunExecutor::results_as_planned() const {
  std::vector<Result> results;
  std::vector<const WarningInputs*> inputs;
  results.reserve(runs_.size());
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    if (!builders_[i].has_outcome()) continue;
    Result& result = results.emplace_back(builders_[i].result());
    result.criteria = criteria_;
    result.ratio = runs_[i].ratio;
    if (const std::optional<double> target = host_.trials.precision.target) apply_precision(result, *target);
    // One call of each proves that it works, and nothing about its speed.
    if (host_.trials.smoke) continue;
    inputs.push_back(&builders_[i].inputs());
    result.warnings = setup_warnings(runs_[i], *inputs.back(), host_.conditions());
    warn_of_copies(i, result);
    for (Warning& warning : steadiness_warnings(result, *inputs.back(), host_.conditions())) {
      result.warnings.push_back(std::move(warning));
    }
    if (const auto warning = imprecise_warning(result); warning && ended_[i])
      result.warnings.push_back(*warning);
  }
  if (!host_.trials.smoke) warn_of_flat_sizes(results, inputs);
  if (!is_finished()) {
    for (Result& result : results) result.warnings.push_back(unfinished_warning());
  }
  fill_ratios(results);
  return results;
}

std::vector<Result> RunExecutor::results() const {
  std::vector<Result> all = results_as_planned();
  sort_rows(all);
  return all;
}

std::vector<Result> RunExecutor::final_results() {
  std::vector<Result> all = results_as_planned();
  auto result = all.begin();
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    if (!builders_[i].has_outcome()) continue;
    for (const auto& profile : profiles_[i]) {
      if (profile && result->primary.count > 0) profile->finish(*result);
    }
    ++result;
  }
  sort_rows(all);
  return all;
}

}  // namespace benchrun::runner
