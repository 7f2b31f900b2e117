#pragma once

#include "measure/cpu_use.hpp"
#include "measure/layouts.hpp"
#include "measure/pair_source.hpp"
#include "measure/shared_setup.hpp"
#include "plan/slicing.hpp"

namespace benchrun::runner {

// What the pairs of all matches are run with.
struct PairTools {
  Host& host;
  Events& events;
  Layouts& layouts;
  SharedCpu& cpu;
  double budget_ns;  // that a match can expect
  double least_slice_ns = 0;
};

using SharedSetups = std::array<SharedSetup, 2>;

struct PairOutcome {
  enum class Kind {
    measured,
    not_counted,    // it only showed how the pairs have to be run
    given_up,       // a pilot, for lack of patience
    layouts_fail,   // it works only as linked, for the reason in `cause`
    not_copied,     // each fork needs a setup of its own, for the reason in `cause`
    base_accident,  // the base failed, and may not do so again
    ended           // a side failed or skipped, as `forks` say
  };

  Kind kind = Kind::not_counted;
  std::array<ForkMeasurement, 2> forks;  // one that the other cut short has no summary and no failure
  bool base_went_first = true;
  std::size_t short_slices = 0;  // any more are long
  std::string cause;
  bool has_background_work = false;  // a side has threads or children of the benchmark's own
  bool ran_while_waiting = false;  // a side could not be stopped, and often kept working in the other's turns
};

// Runs the pairs of one match, and learns from them how it has to be run. Index 0 is the base.
class PairRunner {
 public:
  PairRunner(const Match& match, PairTools& tools)
      : budget_ns(tools.budget_ns),
        match_(match),
        tools_(tools),
        random_(seed()),
        first_side_(random_.below(2)),
        unsliced_(match.base.trial.settings.unsliced || match.candidate.trial.settings.unsliced) {
    pace_.least_slice_ns = tools.least_slice_ns;
    pace_.spreads = match.base.trial.id.threads > 1 || match.candidate.trial.id.threads > 1 ||
                    match.base.benchmark->polls_stop_flag || match.candidate.benchmark->polls_stop_flag;
  }

  // In that layout, or as linked. The first pair is a pilot, and does not count. With `shared`, its forks are
  // copies of those setups, whose layout must stay the same.
  PairOutcome run(std::optional<std::size_t> layout, PairLife life, SharedCpu& cpu,
                  SharedSetups* shared = nullptr, double patience_ns = unlimited) {
    ++attempts_;
    const bool is_pilot = !has_pace_;
    // The pilot has all CPUs, or a library that sizes its thread pool by them would hide that it has one.
    const bool spreads = is_pilot || pace_.spreads;
    PairPlan plan{choose_shape(life, random_), spreads ? cpu.spread() : cpu.gather(),
                  first_side_ = 1 - first_side_};
    plan.shared = shared;
    if (is_pilot) plan.patience_ns = std::floor(patience_ns);
    // Within each block of layouts too, the sides must take turns to start.
    if (layout && *layout % layouts_per_block == 0) plan.first = first_side_ = random_.below(2);
    try {
      if (layout && (!is_pilot || shared != nullptr))
        plan.layout_files = tools_.layouts.files(match_, placing, *layout);
    } catch (const InputError& error) {
      return {.kind = Kind::layouts_fail, .cause = error.what()};
    }

    const Launcher& launcher = tools_.host.launcher();
    const CpuTimes cpu_at_start = pace_.spreads ? launcher.cpu_times(plan.cpus) : CpuTimes();
    const double start_ns = launcher.now_ns();
    PairOutcome outcome = run_both(plan);
    const double elapsed_ns =
        launcher.now_ns() - start_ns - (is_pilot && shared != nullptr ? setup_ns_of(*shared) : 0);

    const bool ended = std::ranges::any_of(outcome.forks, ended_early);
    if (ended && elapsed_ns >= plan.patience_ns) return {.kind = Kind::given_up};
    plan.patience_ns = unlimited;
    if (!ended && learn_pace(outcome, elapsed_ns, cpu) && !is_pilot) {
      outcome.kind = Kind::measured;
      // A lone thread that sleeps needs no second CPU.
      if (spreads && (match_.candidate.trial.id.threads > 1 || has_background_work_))
        cpu_use.add_pair({&outcome.forks[0], &outcome.forks[1]}, cpu_at_start, launcher.cpu_times(plan.cpus));
    }
    if (shared != nullptr && !review_copies(plan, outcome)) return outcome;
    // Another job may hold a port that it needs, which shows at once, or have taken the memory.
    const auto may_blame_jobs = [&](const ForkMeasurement& fork) {
      return cpu.is_of_job() && fork.failure && (is_pilot || fork.failure->signal == SIGKILL);
    };
    if (const auto* failed = std::ranges::find_if(outcome.forks, may_blame_jobs);
        failed != outcome.forks.end()) {
      failure_in_job = fmt::format("a fork of the {} side failed beside other jobs ({}), so it ran alone",
                                   side_names[failed - outcome.forks.data()], failed->failure->message);
      tools_.events.adapted(match_.candidate.trial.id, Adaptation::alone, failure_in_job);
    } else if (ended) {
      explain_failure(plan, outcome);
    }
    return outcome;
  }

  // A short fork of one side by itself, as linked.
  ForkMeasurement check_side(std::size_t side) {
    ForkMeasurement fork = run_side(side, {pilot_shape(run_of(side).trial), tools_.cpu.spread()});
    if (fork.failure) log_failure(side, fork);
    return fork;
  }

  bool has_pace() const { return has_pace_; }
  // The next pair is a pilot again, since its forks will start in another way.
  void forget_pace() { has_pace_ = false; }

  // What a pair will probably take, once there is a pace.
  double expected_ns(PairLife life) const {
    // Shapes are drawn at random.
    constexpr int draws = 8;
    stats::Random random(0);
    double sum_ns = 0;
    for (int draw = 0; draw < draws; ++draw) sum_ns += duration_ns(choose_shape(life, random), pace_);
    return sum_ns / draws;
  }

  // Whether other jobs would disturb it, or it them.
  bool needs_machine() const { return pace_.spreads || unsliced_ || !failure_in_job.empty(); }
  bool is_unsliced() const { return unsliced_; }
  bool runs_on_one_cpu() const { return !pace_.spreads; }

  // For the next pairs.
  double budget_ns;
  Placing placing = Placing::moved;
  // From the pairs so far.
  CpuUse cpu_use;
  std::string failure_in_job;

 private:
  using Kind = PairOutcome::Kind;

  static constexpr double most_lost_time = 0.2;
  static constexpr std::int64_t head_start_ns = 3'000'000;

  static double setup_ns_of(const SharedSetups& shared) { return shared[0].setup_ns + shared[1].setup_ns; }

  static bool ended_early(const ForkMeasurement& fork) { return fork.failure || fork.skip_reason; }

  struct PairPlan {
    PairShape shape;
    std::vector<int> cpus;
    std::size_t first = 0;
    std::optional<LayoutPaths> layout_files;
    SharedSetups* shared = nullptr;
    double patience_ns = unlimited;
  };

  // Takes one side through its windows. It starts the fork with the first, so that no setup runs beside the
  // other side's calls.
  class ForkDriver {
   public:
    ForkDriver(const PairRunner& runner, std::size_t side, const PairPlan& plan)
        : host_(runner.tools_.host),
          run_(runner.run_of(side)),
          side_(side),
          plan_(plan),
          request_(runner.request_for(side, plan)),
          windows_(windows_of(run_.trial, plan.shape, side)) {
      // A program at a fixed address cannot move, so there one side gets ahead in the inputs.
      const bool shares_address = !request_.is_in_layout && run_.catalog->has_fixed_address &&
                                  runner.run_of(1 - side).catalog->has_fixed_address;
      if (shares_address && side == plan.first && windows_.front().warmup)
        windows_.front().duration_ns += head_start_ns;
    }

    bool has_turns() const { return next_ < end_; }
    bool is_warming() const {
      return has_turns() && windows_[next_].warmup && windows_[next_].opens_iteration;
    }
    bool is_broken() const { return broken_; }

    double share_of_life() const { return lived_ns_ / plan_.shape.long_part.life_ns; }

    // Of the long windows, only as many are run as it takes to live long enough.
    void make_next_turn_the_last() {
      // Enough long slices to show how much they scatter.
      constexpr std::size_t fewest_long = 4;
      const auto long_windows =
          static_cast<std::size_t>(plan_.shape.long_part.iterations * plan_.shape.long_part.slices);
      if (long_windows > 0 && next_ + long_windows + 1 >= windows_.size() + fewest_long)
        end_ = std::min(end_, next_ + 1);
    }

    // With `freeze`, it is stopped until its next turn, background threads and all, where that is safe.
    void take_turn(bool freeze) {
      if (!fork_) {
        const HostLock turn = HostLock::held();
        const Environment environment = host_.environment_for(run_);
        fork_ = plan_.shared != nullptr
                    ? (*plan_.shared)[side_].start(host_.launcher(), request_, environment)
                    : host_.launcher().start(request_, environment);
      }
      // Before the last window, whose iteration teardown may end the threads that ran all along.
      if (next_ > 0 && next_ + 1 == end_) look_for_background_work();
      if (is_left_running_ && fork_->is_running()) ++busy_waits_;
      Window window = windows_[next_++];
      window.closes_iteration = window.closes_iteration || !has_turns();
      fork_->direct(window);
      const WindowReading* reading = fork_->next_reading();
      broken_ = reading == nullptr;
      if (!broken_) lived_ns_ += reading->threads.front().running_ns();
      is_left_running_ = freeze && !broken_ && !fork_->freeze();
    }

    void finish(PairOutcome& outcome) {
      const HostLock turn = HostLock::held();
      if (!broken_) {
        look_for_background_work();
        fork_->direct(std::nullopt);
      }
      const ForkMeasurement& fork = outcome.forks[side_] = fork_->finish().measurement;
      // The host sees those that wait, and the worker those that have come and gone.
      outcome.has_background_work |=
          has_background_work_ || (fork.summary && fork.summary->has_background_work);
      outcome.ran_while_waiting |= busy_waits_ > 1 && 4 * busy_waits_ > next_;
    }

    // With nothing beside it.
    void run_alone(PairOutcome& outcome) {
      while (has_turns() && !broken_) {
        if (share_of_life() >= 1) make_next_turn_the_last();
        take_turn(false);
      }
      finish(outcome);
    }

   private:
    void look_for_background_work() {
      const std::size_t own_threads = run_.trial.id.threads + (run_.benchmark->polls_stop_flag ? 1 : 0);
      has_background_work_ = has_background_work_ || fork_->has_background_work(own_threads);
    }

    Host& host_;
    const Run& run_;
    std::size_t side_;
    const PairPlan& plan_;
    ForkRequest request_;
    std::vector<Window> windows_;
    std::size_t end_ = windows_.size();
    double lived_ns_ = 0;
    std::unique_ptr<Fork> fork_;
    std::size_t next_ = 0;
    bool is_left_running_ = false;
    std::size_t busy_waits_ = 0;
    bool broken_ = false;
    bool has_background_work_ = false;
  };

  const Run& run_of(std::size_t side) const { return side == 0 ? match_.base : match_.candidate; }

  std::uint64_t seed() const {
    return stats::derive_seed(tools_.host.invocation()->seed, key_of(match_.candidate.trial.id),
                              static_cast<std::int64_t>(attempts_));
  }

  PairShape choose_shape(PairLife life, stats::Random& random) const {
    const Run& run = match_.candidate;
    if (!has_pace_) return pilot_shape(run.trial);
    PairShape shape{short_slices(run.trial, pace_, life == PairLife::brief, budget_ns, random)};
    shape.has_lead_in = needs_lead_in(pace_) && !unsliced_;
    if (life == PairLife::long_lived) shape.long_part = long_part(pace_, random);
    return shape;
  }

  SliceShape long_part(const Pace& pace, stats::Random& random) const {
    const Run& run = match_.candidate;
    SliceShape shape;
    for (const TrialSpec& alone :
         trials_of(*run.benchmark, tools_.host.trials, tools_.host.cpu_count(), ForkUse::alone)) {
      if (alone.id.mode == run.trial.id.mode) shape = long_slices(alone, pace, budget_ns, random);
    }
    return shape;
  }

  ForkRequest request_for(std::size_t side, const PairPlan& plan) const {
    ForkRequest request = tools_.host.request_for(run_of(side), seed());
    request.directed = request.report_at_once = true;
    request.cpus = plan.cpus;
    if (plan.patience_ns < static_cast<double>(request.load_timeout_ns))
      request.load_timeout_ns = request.trial->settings.timeout.ns =
          static_cast<std::int64_t>(plan.patience_ns);
    std::int64_t long_iterations = plan.shape.long_part.iterations;
    if (plan.shared != nullptr) {
      // A setup may make room for its iterations, and the longest of its copies comes last.
      stats::Random unused(0);
      long_iterations = long_part({}, unused).iterations;
    }
    request.trial->settings.measurement.count =
        static_cast<int>(plan.shape.short_part.iterations + long_iterations);
    // At one address, the sides would share branch predictions, and one would learn from the other's inputs.
    request.mapping_seed = stats::derive_seed(seed(), side_names[side], 0);
    request.is_in_layout = plan.layout_files && plan.layout_files->has_moved_code;
    if (plan.layout_files) request.plugin_path = plan.layout_files->sides[side];
    return request;
  }

  // Returns false if the side's code was replaced.
  bool review(std::size_t side, const PairPlan& plan, ForkMeasurement& fork) {
    if (plan.layout_files && fork.summary) {
      for (LibraryFacts& file : fork.summary->libraries) file = tools_.layouts.original_of(match_, file);
    }
    return tools_.host.review(run_of(side), fork);
  }

  ForkMeasurement run_side(std::size_t side, const PairPlan& plan) {
    PairOutcome outcome;
    ForkDriver(*this, side, plan).run_alone(outcome);
    review(side, plan, outcome.forks[side]);
    return std::move(outcome.forks[side]);
  }

  // Warms up both, then lets them take strict turns, so that every slice follows one of the other side's.
  void run_sliced(const PairPlan& plan, PairOutcome& outcome) {
    // Nothing is known yet of what the pilot does while it waits.
    const bool freeze = has_background_work_ || !has_pace_;
    std::array<ForkDriver, 2> drivers{ForkDriver(*this, plan.first, plan),
                                      ForkDriver(*this, 1 - plan.first, plan)};
    // No other job may hold up the slices.
    const HostLock slicing = HostLock::released();
    const auto intact = [&drivers] { return !drivers[0].is_broken() && !drivers[1].is_broken(); };
    for (ForkDriver& driver : drivers) {
      while (intact() && driver.is_warming()) driver.take_turn(freeze);
    }
    while (intact() && (drivers[0].has_turns() || drivers[1].has_turns())) {
      // With equal calls, a much slower side would otherwise live many times as long as it has to.
      const auto [least, most] = std::minmax({drivers[0].share_of_life(), drivers[1].share_of_life()});
      for (ForkDriver& driver : drivers) {
        if (least >= 1 || most >= 2) driver.make_next_turn_the_last();
        if (intact() && driver.has_turns()) driver.take_turn(freeze);
      }
    }
    for (ForkDriver& driver : drivers) {
      if (intact() || driver.is_broken()) driver.finish(outcome);
    }
  }

  PairOutcome run_both(const PairPlan& plan) {
    const SliceShape& short_part = plan.shape.short_part;
    const bool is_single_shot = match_.candidate.trial.id.mode == Mode::ss;
    PairOutcome outcome{.base_went_first = plan.first == 0,
                        .short_slices = static_cast<std::size_t>(short_part.iterations *
                                                                 (is_single_shot ? 1 : short_part.slices))};
    if (unsliced_) {
      for (const std::size_t side : {plan.first, 1 - plan.first})
        ForkDriver(*this, side, plan).run_alone(outcome);
    } else {
      run_sliced(plan, outcome);
    }
    for (const std::size_t side : {0, 1}) {
      // Both sides fail, since a base that was replaced is not excused as a broken one is.
      if (!review(side, plan, outcome.forks[side])) outcome.forks[1 - side] = outcome.forks[side];
    }
    return outcome;
  }

  // Returns false if copies will not do.
  bool review_copies(PairPlan& plan, PairOutcome& outcome) {
    SharedSetups& shared = *std::exchange(plan.shared, nullptr);
    for (const std::size_t side : {0, 1}) {
      const ForkMeasurement& fork = outcome.forks[side];
      if (shared[side].accepts(fork) && ended_early(fork)) {
        // Copying is not the cause, and no original may be alive while that is looked for.
        shared = {};
        return true;
      }
    }
    const std::size_t side = shared[1].obstacle.empty() ? 0 : 1;
    if (shared[side].obstacle.empty()) return true;
    outcome.kind = Kind::not_copied;
    outcome.cause = fmt::format("on the {} side, {}", side_names[side], shared[side].obstacle);
    pace_.overhead_ns += setup_ns_of(shared);
    return false;
  }

  // A benchmark that works in a run must work here, so a failure is first laid to what a pair adds: the other
  // side and the layout.
  void explain_failure(const PairPlan& plan, PairOutcome& outcome) {
    std::array<ForkMeasurement, 2>& forks = outcome.forks;
    const std::size_t failed = forks[1].failure ? 1 : 0;
    const bool is_unusual = !unsliced_ || plan.layout_files;
    if (forks[failed].failure && is_unusual && !run_side(failed, {plan.shape, tools_.cpu.spread()}).failure) {
      if (plan.layout_files && run_side(failed, plan).failure && run_side(failed, plan).failure) {
        outcome.kind = Kind::layouts_fail;
        outcome.cause = fmt::format("the {} side works as linked, but not {}: {}", side_names[failed],
                                    placing == Placing::moved ? "with its code moved" : "as a copy",
                                    forks[failed].failure->message);
        return;
      }
      const auto fails_again = [&] {
        const PairOutcome again = run_both(plan);
        return again.forks[0].failure || again.forks[1].failure;
      };
      if (!unsliced_ && fails_again() && !run_side(failed, plan).failure)
        return stop_slicing("a side fails while the other is alive");
    }

    for (const std::size_t side : {0, 1}) {
      if (forks[side].failure) log_failure(side, forks[side]);
    }
    outcome.kind = forks[0].failure && !ended_early(forks[1]) ? Kind::base_accident : Kind::ended;
  }

  void log_failure(std::size_t side, const ForkMeasurement& fork) const {
    const Run& run = run_of(side);
    TrialChoices trials = tools_.host.trials;
    trials.settings.environment = run.trial.settings.environment;
    tools_.events.fork_failed({run, trials, tools_.host.forks, seed()}, fork, side_names[side]);
  }

  void stop_slicing(const std::string& reason) {
    tools_.events.adapted(match_.candidate.trial.id, Adaptation::unsliced, reason);
    unsliced_ = true;
  }

  // Returns false if the pair ran in a way that it has itself shown to be wrong.
  bool learn_pace(const PairOutcome& outcome, double elapsed_ns, SharedCpu& cpu) {
    double measured_ns = 0;
    double running_ns = 0;
    bool waits = false;
    for (const std::size_t side : {0, 1}) {
      std::vector<double> call_ns;
      std::size_t blocked = 0;
      for (const WindowReading& slice : outcome.forks[side].windows) {
        if (slice.warmup) continue;
        const ThreadReading& thread = *std::ranges::min_element(slice.threads, {}, &ThreadReading::calls);
        measured_ns += static_cast<double>(thread.wall_ns);
        running_ns += thread.running_ns();
        if (call_ns.size() == outcome.short_slices) continue;
        call_ns.push_back(static_cast<double>(thread.wall_ns) / static_cast<double>(thread.calls));
        blocked += thread.blocked ? 1 : 0;
      }
      pace_.call_ns[side] = stats::Sample(call_ns).median();
      waits = waits || 2 * blocked > call_ns.size();
    }
    const double overhead_ns = std::max(0.0, elapsed_ns - measured_ns);
    pace_.overhead_ns = has_pace_ ? std::min(pace_.overhead_ns, overhead_ns) : overhead_ns;
    // Not every time, or two comparisons would follow each other from CPU to CPU.
    if (!pace_.spreads && has_pace_ && running_ns < (1 - most_lost_time) * measured_ns &&
        random_.below(2) == 0)
      cpu.move_on();

    const bool work_is_news = !has_background_work_ && outcome.has_background_work;
    has_background_work_ = has_background_work_ || work_is_news;
    pace_.spreads = pace_.spreads || has_background_work_ || (waits && !has_pace_);
    const bool was_disturbed = has_pace_ && outcome.ran_while_waiting;
    if (was_disturbed) stop_slicing("the side that waits keeps working, and stopping it could break it");
    has_pace_ = true;
    return !work_is_news && !was_disturbed;
  }

  const Match& match_;
  PairTools& tools_;
  std::size_t attempts_ = 0;
  stats::Random random_;
  std::size_t first_side_;
  Pace pace_;
  bool has_pace_ = false;
  bool unsliced_;
  bool has_background_work_ = false;
};

}  // namespace benchrun::runner
