#include "console/run_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/scores.hpp"
#include "base/text_values.hpp"
#include "plan/trials.hpp"

namespace benchrun::runner {
namespace {

constexpr double start_up_seconds = 0.003;
constexpr std::size_t most_scores_shown = 12;

template <class Duration>
double seconds_in(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

std::string iterations_text(const IterationSettings& settings, Mode mode) {
  if (settings.count == 0) return "none";
  std::string text =
      fmt::format("{} x {}", settings.count, mode == Mode::ss ? "single-shot" : to_text(settings.time));
  return settings.batch_size == 1 ? text : fmt::format("{} in batches of {}", text, settings.batch_size);
}

template <class Describe>
std::string across(const std::vector<Run>& runs, Describe describe) {
  std::vector<std::string> texts;
  for (const Run& run : runs) {
    std::string text = describe(run.trial);
    if (std::find(texts.begin(), texts.end(), text) == texts.end()) texts.push_back(std::move(text));
    if (texts.size() > 4) return "set by each benchmark";
  }
  return fmt::format("{}", fmt::join(texts, " or "));
}

std::string scores_text(const TrialSpec& trial, const ForkMeasurement& fork, bool warmup) {
  std::vector<std::string> scores;
  for (const WindowReading& window : fork.windows) {
    if (window.warmup == warmup) scores.push_back(score_text(window_score(trial, window)));
  }
  if (scores.size() > most_scores_shown) {
    scores.erase(scores.begin() + most_scores_shown / 2 + 1, scores.end() - most_scores_shown / 2);
    scores[most_scores_shown / 2] = "...";
  }
  return fmt::format("{}", fmt::join(scores, " "));
}

}  // namespace

RunLog::RunLog(Log& log, const std::vector<Run>& runs) : log_(log), runs_(runs) {
  std::map<const void*, double> shared_warmup_ns;
  for (const Run& run : runs) {
    const auto [shared, is_new] = shared_warmup_ns.try_emplace(run.warm_first.get());
    for (std::size_t i = 0; is_new && i < run.warm_first->size(); ++i)
      shared->second += nominal_warmup_ns((*run.warm_first)[i]);
    const double mixed_ns = run.mixed_warmup ? nominal_warmup_ns(run.trial) : 0;
    const Settings& settings = run.trial.settings;
    fork_seconds_.push_back(start_up_seconds +
                            (shared->second + mixed_ns + nominal_fork_ns(run.trial)) / 1e9);
    forks_left_.push_back(settings.forks == 0 ? 1 : std::int64_t{settings.forks} + settings.warmup_forks);
    forks_total_ += forks_left_.back();
    seconds_left_ += fork_seconds_.back() * static_cast<double>(forks_left_.back());
  }
}

void RunLog::header(const InvocationFacts& invocation) {
  const auto say = [this](const std::string& text) { log_.line("# " + text, Log::Tone::faint); };
  log_.line(headline(invocation), Log::Tone::faint);
  std::set<const Catalog*> named;
  for (const Run& run : runs_) {
    const PluginFacts& plugin = run.catalog->plugin;
    if (!named.insert(run.catalog.get()).second) continue;
    say(fmt::format("Plugin: {}{}", plugin.path,
                    plugin.compiler.empty() ? "" : " (" + plugin.compiler + ")"));
  }
  say("Forks: " + across(runs_, [](const TrialSpec& trial) {
        const Settings& s = trial.settings;
        return s.warmup_forks == 0 ? std::to_string(s.forks)
                                   : fmt::format("{} after {} to warm up", s.forks, s.warmup_forks);
      }));
  say("Warmup: " +
      across(runs_, [](const TrialSpec& t) { return iterations_text(t.settings.warmup, t.id.mode); }));
  say("Measurement: " +
      across(runs_, [](const TrialSpec& t) { return iterations_text(t.settings.measurement, t.id.mode); }));
  say("Threads: " + across(runs_, [](const TrialSpec& trial) { return std::to_string(trial.id.threads); }));
  say(fmt::format("Expected duration: {} for {} run{}, plus fixtures and single shots",
                  duration_text(seconds_left_), runs_.size(), runs_.size() == 1 ? "" : "s"));
}

std::string RunLog::fork_name() const {
  const TrialSpec& trial = runs_[scheduled_.run].trial;
  if (scheduled_.fork == 0) return to_text(trial.id) + " unforked";
  if (scheduled_.fork < 0)
    return fmt::format("{} warmup fork {}/{}", to_text(trial.id), -scheduled_.fork,
                       trial.settings.warmup_forks);
  return fmt::format("{} fork {}/{}", to_text(trial.id), scheduled_.fork, trial.settings.forks);
}

void RunLog::begin_fork(const ScheduledFork& scheduled) {
  scheduled_ = scheduled;
  fork_start_ = Clock::now();
  warmups_seen_ = iterations_seen_ = 0;
  if (log_.is_extra()) log_.line("# " + fork_name(), Log::Tone::faint);
  show_progress();
}

void RunLog::iteration(const WindowReading& window) {
  if (!log_.is_extra()) return;
  const TrialSpec& trial = runs_[scheduled_.run].trial;
  log_.line(fmt::format("{}Iteration {:3}: {} {}", window.warmup ? "# Warmup " : "",
                        window.warmup ? ++warmups_seen_ : ++iterations_seen_,
                        score_text(window_score(trial, window)), score_unit(trial)));
}

void RunLog::end_fork(const ForkMeasurement& fork, std::int64_t dropped) {
  double& expected = fork_seconds_[scheduled_.run];
  std::int64_t& left = forks_left_[scheduled_.run];
  seconds_left_ -= expected * static_cast<double>(left);
  left -= 1 + dropped;
  expected = seconds_in(Clock::now() - fork_start_);
  seconds_left_ += expected * static_cast<double>(left);
  forks_done_ += 1 + dropped;

  const std::string subject = fmt::format("[{}/{}] {}", forks_done_, forks_total_, fork_name());
  if (fork.failure) {
    log_.line(fmt::format("{}: FAILED in {}: {}", subject, fork.failure->phase, fork.failure->message),
              Log::Tone::bad);
  } else if (fork.skip_reason) {
    log_.line(fmt::format("{}: skipped: {}", subject, *fork.skip_reason));
  } else {
    const TrialSpec& trial = runs_[scheduled_.run].trial;
    const std::string warmup = scores_text(trial, fork, true);
    log_.line(fmt::format("{}: {}{} {}", subject, warmup.empty() ? "" : "warmup " + warmup + " | ",
                          scores_text(trial, fork, false), score_unit(trial)));
  }
}

void RunLog::show_progress() {
  const auto now = Clock::now();
  const double left = seconds_left_ - std::min(fork_seconds_[scheduled_.run], seconds_in(now - fork_start_));
  const double spent = seconds_in(now - start_);
  log_.show_progress(spent / (spent + left + 1e-9), left, fork_name());
}

}  // namespace benchrun::runner
