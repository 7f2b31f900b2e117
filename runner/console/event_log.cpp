// Writes what the engines report into the log.
#include "console/console.hpp"
#include "console/run_estimate.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t most_scores_shown = 12;

std::string iterations_text(const IterationSettings& settings, Mode mode) {
  if (settings.count == 0) return "none";
  std::string text =
      fmt::format("{} x {}", settings.count, mode == Mode::ss ? "single-shot" : to_text(settings.time));
  return settings.batch_size == 1 ? text : fmt::format("{} in batches of {}", text, settings.batch_size);
}

std::string joined(std::vector<std::string> scores) {
  if (scores.size() > most_scores_shown) {
    scores.erase(scores.begin() + most_scores_shown / 2 + 1, scores.end() - most_scores_shown / 2);
    scores[most_scores_shown / 2] = "...";
  }
  return fmt::format("{}", fmt::join(scores, " "));
}

std::string signed_percent(double fraction) { return fmt::format("{:+.2f}%", 100 * fraction); }

void remark(Log& log, const std::string& text) { log.line("# " + text, Log::Tone::faint); }

// Says how long the work will take, and says it again when that has turned out wrong.
class EstimateLog {
 public:
  explicit EstimateLog(Log& log) : log_(log) {}

  // In seconds.
  void update(double elapsed, double total, bool is_lower_bound) {
    // A bound grows with every second, and the first few forks pull an estimate to and fro.
    const double tolerance = is_lower_bound && said_lower_bound_ ? 0.5 : elapsed < 1.1 * said_at_ ? 0.2 : 0.1;
    const bool is_now_known = said_lower_bound_ && !is_lower_bound && total - elapsed > 1;
    if (said_total_ > 0 && !is_now_known &&
        std::abs(total - said_total_) < std::max(tolerance * said_total_, 1.0))
      return;
    said_total_ = total;
    said_at_ = elapsed;
    said_lower_bound_ = is_lower_bound;
    remark(log_, fmt::format("Estimate: {}{} in all, {} left", is_lower_bound ? "at least " : "",
                             duration_text(total), duration_text(std::max(0.0, total - elapsed))));
  }

  // For an estimate that another line of the log has given.
  void note_said(double total) { said_total_ = total; }

 private:
  Log& log_;
  double said_total_ = 0;
  double said_at_ = 0;
  bool said_lower_bound_ = false;
};

// The log of a run: its settings, a line for each fork, and the time left.
class RunLog {
 public:
  RunLog(Log& log, const std::vector<Run>& runs, const TrialChoices& choices)
      : log_(log),
        runs_(runs),
        choices_(choices),
        readable_(!log.has_file() && isatty(STDERR_FILENO) != 0),
        estimate_(runs),
        estimated_total_(estimate_.seconds_left(0)),
        estimate_log_(log) {
    for (const Run& run : runs) {
      const Settings& settings = run.trial.settings;
      forks_left_.push_back(settings.forks == 0 ? 1 : std::int64_t{settings.forks} + settings.warmup_forks);
      forks_total_ += forks_left_.back();
    }
  }

  void header() {
    std::set<const Catalog*> named;
    for (const Run& run : runs_) {
      const PluginFacts& plugin = run.catalog->plugin;
      if (!named.insert(run.catalog.get()).second) continue;
      remark(log_, fmt::format("Plugin: {}{}", plugin.path,
                               plugin.compiler.empty() ? "" : " (" + plugin.compiler + ")"));
    }
    remark_on("Forks", [](const TrialSpec& trial) {
      const Settings& s = trial.settings;
      return s.warmup_forks == 0 ? std::to_string(s.forks)
                                 : fmt::format("{} after {} to warm up", s.forks, s.warmup_forks);
    });
    remark_on("Warmup", [](const TrialSpec& t) { return iterations_text(t.settings.warmup, t.id.mode); });
    remark_on("Measurement",
              [](const TrialSpec& t) { return iterations_text(t.settings.measurement, t.id.mode); });
    remark_on("Threads", [](const TrialSpec& trial) { return std::to_string(trial.id.threads); });
    remark(log_, fmt::format("Expected duration: {} for {}, plus fixtures and single shots{}",
                             duration_text(estimated_total_), with_count(runs_.size(), "run"),
                             choices_.precision.target ? ", and the forks that --precision adds" : ""));
    estimate_log_.note_said(estimated_total_);
    has_header_ = true;
  }

  void begin_fork(const ScheduledFork& scheduled) {
    scheduled_ = scheduled;
    estimate_.begin_fork(scheduled.run, elapsed());
    warmups_seen_ = iterations_seen_ = 0;
    if (log_.is_extra()) remark(log_, fork_name());
    show_progress();
  }

  void iteration(const WindowReading& window) {
    estimate_.add_iteration(window, elapsed());
    show_progress();
    if (!log_.is_extra()) return;
    const TrialSpec& trial = runs_[scheduled_.run].trial;
    log_.line(fmt::format("{}Iteration {:3}: {} {}", window.warmup ? "# Warmup " : "",
                          window.warmup ? ++warmups_seen_ : ++iterations_seen_,
                          score_text(window_score(trial, window)), score_unit(trial)));
  }

  void end_fork(const ForkMeasurement& fork, const ForksLeft& left) {
    estimate_.end_fork(left.expected, elapsed());
    // Forks that will now not happen count as done, and added ones raise the total.
    const std::int64_t gained = left.certain - (std::exchange(forks_left_[scheduled_.run], left.certain) - 1);
    forks_done_ += 1 + std::max<std::int64_t>(0, -gained);
    forks_total_ += std::max<std::int64_t>(0, gained);

    const std::string subject = fmt::format("[{}/{}] {}", forks_done_, forks_total_, fork_name());
    if (fork.failure) {
      log_.line(fmt::format("{}: FAILED in {}: {}", subject, fork.failure->phase, fork.failure->message),
                Log::Tone::bad);
    } else if (fork.skip_reason) {
      log_.line(fmt::format("{}: skipped: {}", subject, *fork.skip_reason));
    } else {
      log_.line(subject + ": " + scores_text(fork));
    }
  }

  void show_progress() {
    const double now = elapsed();
    // An estimate looks at every run, which must stay a small share of the time.
    if (now - estimated_at_ >= 1e-5 * static_cast<double>(runs_.size())) {
      estimated_at_ = now;
      estimated_total_ = now + estimate_.seconds_left(now);
      // The very first forks say too little.
      if (has_header_ && now >= 0.5)
        estimate_log_.update(now, estimated_total_, estimate_.is_lower_bound(now));
    }
    log_.show_progress(now / (estimated_total_ + 1e-9), estimated_total_ - now, fork_name());
  }

 private:
  using Clock = std::chrono::steady_clock;

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // The values that a setting has across the runs.
  void remark_on(const std::string& setting, std::string (*describe)(const TrialSpec&)) const {
    std::vector<std::string> texts;
    for (const Run& run : runs_) {
      std::string text = describe(run.trial);
      if (std::ranges::count(texts, text) == 0) texts.push_back(std::move(text));
      if (texts.size() > 4) return remark(log_, setting + ": set by each benchmark");
    }
    remark(log_, fmt::format("{}: {}", setting, fmt::join(texts, " or ")));
  }

  std::string fork_name() const {
    const TrialSpec& trial = runs_[scheduled_.run].trial;
    if (scheduled_.fork == 0) return to_text(trial.id) + " unforked";
    if (scheduled_.fork < 0)
      return fmt::format("{} warmup fork {}/{}", to_text(trial.id), -scheduled_.fork,
                         trial.settings.warmup_forks);
    if (scheduled_.fork > trial.settings.forks)
      return fmt::format("{} added fork {}", to_text(trial.id), scheduled_.fork);
    return fmt::format("{} fork {}/{}", to_text(trial.id), scheduled_.fork, trial.settings.forks);
  }

  std::string scores_text(const ForkMeasurement& fork) const {
    const TrialSpec& trial = runs_[scheduled_.run].trial;
    ShownUnit unit{.name = score_unit(trial)};
    if (readable_ && !fork.windows.empty()) {
      unit = unit_to_suit(window_score(trial, fork.windows.back()), unit.name,
                          choices_.settings.unit || is_chosen_time_unit(unit.name));
    }
    std::vector<std::string> warmups;
    std::vector<std::string> scores;
    for (const WindowReading& window : fork.windows) {
      const double score = window_score(trial, window);
      (window.warmup ? warmups : scores)
          .push_back(readable_ ? digits_text(score / unit.divisor) : score_text(score));
    }
    return fmt::format("{}{} {}", warmups.empty() ? "" : "warmup " + joined(warmups) + " | ", joined(scores),
                       unit.name);
  }

  Log& log_;
  const std::vector<Run>& runs_;
  const TrialChoices& choices_;
  bool readable_;  // on a terminal
  RunEstimate estimate_;
  double estimated_at_ = 0, estimated_total_;
  EstimateLog estimate_log_;
  bool has_header_ = false;  // whose estimate is what gets corrected
  std::vector<std::int64_t> forks_left_;
  std::int64_t forks_total_ = 0;
  std::int64_t forks_done_ = 0;
  Clock::time_point start_ = Clock::now();
  ScheduledFork scheduled_;
  int warmups_seen_ = 0;
  int iterations_seen_ = 0;
};

class EventLog final : public Events {
 public:
  explicit EventLog(Log& log) : log_(log), estimates_(log) {}

  bool wants_details() const override { return log_.is_extra(); }
  void output(std::string_view bytes) override { log_.relay(bytes); }
  void yield_terminal() override { log_.hide_progress(); }

  void progress(const Progress& progress, const RunId& id) override {
    const double total = progress.elapsed + progress.left;
    if (says_estimates_) estimates_.update(progress.elapsed, total, progress.is_lower_bound);
    log_.show_progress(progress.elapsed / (total + 1e-9), progress.left, to_text(id));
  }

  void stage_begins(Stage stage) override {
    switch (stage) {
      case Stage::watching:
        return remark(log_, "Watching which benchmarks meet a change");
      case Stage::unpaired_runs:
        return remark(log_, "The new side alone, for what no pair gives: added benchmarks, and limits");
      case Stage::counting:
        return remark(log_, "Counting instructions under Valgrind");
      case Stage::counting_for_nothing:
        return log_.alert("warning: -prof icount gives rows only with --metric icount.norm");
      case Stage::ratios:
        return remark(log_, "Each run and its baseline in pairs, for their ratio");
    }
  }

  void adapted(const RunId& id, Adaptation adaptation, const std::string& cause) override {
    const auto say = [&](const std::string& text) { log_.line(to_text(id) + ": " + text); };
    switch (adaptation) {
      case Adaptation::as_linked:
        return say(cause + "; starting again with the code where it was linked");
      case Adaptation::unsliced:
        return say(cause + ", so the sides run one after the other");
      case Adaptation::alone:
      case Adaptation::narrowed:
        return say(cause);
      case Adaptation::own_setups:
        return say("cannot be copied, so each fork has its own setup: " + cause);
      case Adaptation::shared_setup:
        return say(cause + ", so that is done once for each side and layout");
      case Adaptation::small_saving:
        return say(
            "--setups saves little, as a copy spends longer outside the clock than setup took: on copying "
            "memory, in other threads' setup, in iteration fixtures, or before a loop that is entered more "
            "than once");
    }
  }

  void setup_dominates(const RunId& id, double seconds) override {
    log_.line(
        fmt::format("{}: setup takes {} of each fork; --setups 3 would copy three set-up processes instead",
                    to_text(id), duration_text(seconds)));
  }

  void counted(const RunId& id, const std::vector<std::string>& counts) override {
    const auto text = [&counts](std::size_t side) {
      return counts[side].empty() ? "no count" : counts[side];
    };
    log_.line(to_text(id) + ": " + text(0) + (counts.size() > 1 ? " in the base, " + text(1) + " now" : ""));
  }

  void fork_failed(const ForkOrigin& origin, const ForkMeasurement& fork, const char* side) override {
    if (side != nullptr) {
      log_.line(fmt::format("{}: {} FAILED in {}: {}", to_text(origin.run.trial.id), side,
                            fork.failure->phase, fork.failure->message),
                Log::Tone::bad);
    }
    if (!trimmed(fork.output_tail).empty()) {
      log_.line("  The end of its output:");
      quote_end_of(fork.output_tail);
    }
    log_.line("  Replay: " + replay_command(origin.run, origin.trials, origin.forks, origin.seed));
  }

  void runs_begin(const std::vector<Run>& runs, const TrialChoices& choices,
                  const InvocationFacts* invocation) override {
    runs_.emplace(log_, runs, choices);
    if (invocation == nullptr) return;
    write_headline(*invocation);
    runs_->header();
  }

  void fork_begins(const ScheduledFork& scheduled) override { runs_->begin_fork(scheduled); }
  void fork_goes_on() override { runs_->show_progress(); }
  void iteration_ended(const WindowReading& window) override { runs_->iteration(window); }
  void fork_ended(const ForkMeasurement& fork, const ForksLeft& left) override {
    runs_->end_fork(fork, left);
  }

  void commands_begin(const InvocationFacts& invocation, const CommandRounds& rounds) override {
    write_headline(invocation);
    const char* order = rounds.commands == 1   ? ""
                        : rounds.groups == 1   ? " each, in turns"
                        : rounds.is_sequential ? " each, one command after another"
                                               : " each, one setup after another";
    const bool has_time = rounds.least_ns > 0;
    remark(log_, fmt::format("{}, {}{}{}{}", with_count(rounds.commands, "command"),
                             has_time ? "at least " : "", with_count(rounds.least_runs, "run"),
                             has_time ? " and " + time_text(rounds.least_ns) : "", order));
  }

  void command_ran(const RunId& id, const char* phase, std::size_t number, double ns) override {
    if (log_.is_extra()) log_.line(fmt::format("{} {} {}: {}", to_text(id), phase, number, time_text(ns)));
  }

  void command_failed(const RunId& id, const Failure& failure, std::string_view output) override {
    log_.line(fmt::format("{} failed in {}: {}", to_text(id), failure.phase, failure.message),
              Log::Tone::bad);
    if (!trimmed(output).empty()) quote_end_of(output);
  }

  void comparison_begins(const InvocationFacts& invocation, const std::string& base,
                         const std::string& candidate) override {
    write_headline(invocation);
    remark(log_, fmt::format("Base: {}; new: {}", base, candidate));
  }

  void lacks_cores(std::size_t asked, std::size_t cores) override {
    log_.line(fmt::format("# --jobs {}: each needs a physical core of its own, and only {} can be had", asked,
                          cores));
  }

  void watched(const std::vector<RunId>& ids, const std::string& cause) override {
    const std::string others = ids.size() > 1 ? fmt::format(" (and {} more)", ids.size() - 1) : "";
    log_.line(cause.empty() ? fmt::format("# Unaffected: {}", with_count(ids.size(), "benchmark"))
                            : fmt::format("# To be measured: {}{} {}", to_text(ids.front()), others, cause));
  }

  void matches_begin(std::size_t count, std::size_t jobs) override {
    remark(log_, fmt::format("Comparing {}{}", with_count(count, "benchmark"),
                             jobs > 1 ? fmt::format(", {} at a time", jobs) : ""));
    says_estimates_ = true;
    estimates_.note_said(0);
  }

  void pair_ended(const RunId& id, std::size_t number, const PairReading& pair) override {
    if (!log_.is_extra()) return;
    const auto text = [](double log_ratio) { return signed_percent(std::expm1(log_ratio)); };
    log_.line(fmt::format("{} pair {}: medians {}, totals {}{}", to_text(id), number,
                          text(pair.median_log_ratio), text(pair.total_log_ratio),
                          std::isnan(pair.long_log_ratio) ? "" : ", long " + text(pair.long_log_ratio)));
  }

  void match_ended(const MatchEnd& end) override {
    std::string text(end.row == nullptr ? "no score" : name_of(end.row->verdict));
    if (end.row != nullptr && !std::isnan(end.row->change))
      text += " (" + signed_percent(end.row->change) + ")";
    text += fmt::format(" after {} pairs in {}", end.row == nullptr ? 0 : end.row->pairs.size(),
                        duration_text(end.seconds));
    if (end.setups > 0) text += fmt::format(", copied from {} setups a side", end.setups);
    if (end.was_measured_again) text += ", measured again alone";
    if (end.overrun == MatchEnd::Overrun::as_it_was_open) text += "; it was open, and got more time";
    if (end.overrun == MatchEnd::Overrun::for_pairs)
      text += "; over the budget, to reach the minimum of pairs";
    log_.line(fmt::format("[{}/{}] {}: {}", end.number, end.count, to_text(end.id), text));
  }

 private:
  void write_headline(const InvocationFacts& invocation) {
    remark(log_, fmt::format("benchrun {} on {}, {} CPUs; seed {}", invocation.version, invocation.host.cpu,
                             invocation.host.cpus, invocation.seed));
  }

  void quote_end_of(std::string_view output) {
    constexpr std::ptrdiff_t most_lines = 20;
    const std::vector<std::string> lines = printable_lines(trimmed(output));
    for (auto line = lines.end() - std::min(most_lines, std::ssize(lines)); line != lines.end(); ++line)
      log_.line("  | " + *line, Log::Tone::faint);
  }

  Log& log_;
  EstimateLog estimates_;
  bool says_estimates_ = false;
  std::optional<RunLog> runs_;
};

}  // namespace

std::unique_ptr<Events> events_into(Log& log) { return std::make_unique<EventLog>(log); }

}  // namespace benchrun::runner
