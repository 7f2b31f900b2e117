#include "measure/paired_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/side_checks.hpp"
#include "analysis/slices.hpp"
#include "analysis/verdict.hpp"
#include "console/replay.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

constexpr std::array<const char*, 2> side_names{"base", "new"};
constexpr double most_lost_time = 0.2;
constexpr std::size_t base_failures_for_each_pair = 3;

bool ended_early(const SideOutcome& outcome) {
  return outcome.measurement.failure || outcome.measurement.skip_reason;
}

std::string budget_advice(double seconds) {
  if (!(seconds < 3600)) return "it is too noisy, or too near the threshold, for more time to settle it";
  return fmt::format("--budget {:.0f}s would probably settle it", std::ceil(seconds));
}

}  // namespace

PairedComparison::PairedComparison(const Match& match, ComparisonContext& context)
    : runs_{&match.base, &match.candidate},
      context_(context),
      builders_{ResultBuilder(match.base, context.host.invocation()),
                ResultBuilder(match.candidate, context.host.invocation())},
      random_(seed()),
      first_side_(random_.below(2)),
      unsliced_(match.base.trial.settings.unsliced || match.candidate.trial.settings.unsliced) {
  const auto& [base, candidate] = match;
  pace_.spreads = id().threads > 1 || base.benchmark->polls_stop_flag || candidate.benchmark->polls_stop_flag;
  for (std::string& label : row_labels(candidate, context.metrics)) {
    rows_.push_back({.id = id(),
                     .metric = std::move(label),
                     .unit = score_unit(candidate.trial),
                     .threshold = candidate.trial.settings.threshold});
    if (base.trial.id != id()) rows_.back().base_id = base.trial.id;
  }
}

std::uint64_t PairedComparison::seed() const {
  return stats::derive_seed(context_.host.invocation()->seed, key_of(id()),
                            static_cast<std::int64_t>(attempts_));
}

SideRequest PairedComparison::side_request(std::size_t side, const SliceShape& shape,
                                           const std::vector<int>& cpus) const {
  const Run& run = *runs_[side];
  SideRequest side_request{
      context_.host.request_for(run, seed()), context_.host.environment_for(run),
      windows_of(run.trial, shape),
      static_cast<std::size_t>(run.trial.id.threads) + (run.benchmark->polls_stop_flag ? 1 : 0)};
  side_request.request.directed = side_request.request.report_at_once = true;
  side_request.request.cpus = cpus;
  // At one address, the sides would share branch predictions, and one would learn from the other's inputs.
  side_request.request.mapping_seed = stats::derive_seed(seed(), side_names[side], 0);
  return side_request;
}

PairedComparison::Outcomes PairedComparison::run_forks(const SliceShape& shape, const std::vector<int>& cpus,
                                                       std::size_t first) {
  Launcher& launcher = context_.host.launcher();
  const SideRequest leader = side_request(first, shape, cpus);
  const SideRequest follower = side_request(1 - first, shape, cpus);
  // The first pair is frozen just in case.
  Outcomes outcomes = unsliced_
                          ? Outcomes{run_alone(launcher, leader), run_alone(launcher, follower)}
                          : run_sliced(launcher, {&leader, &follower}, has_background_work_ || !has_pace_);
  if (first == 1) std::swap(outcomes[0], outcomes[1]);
  for (const std::size_t side : {0, 1}) {
    // Both sides fail, since a base that was replaced is not excused as a broken one is.
    if (!context_.host.review(*runs_[side], outcomes[side].measurement))
      outcomes[1 - side].measurement = outcomes[side].measurement;
  }
  return outcomes;
}

void PairedComparison::run_pair() {
  const Launcher& launcher = context_.host.launcher();
  const auto elapsed_ns = [&launcher, start = launcher.now_ns()] { return launcher.now_ns() - start; };

  // The first pair does not count. It has all CPUs, or a library that sizes its thread pool by them would
  // hide that it has one.
  ++attempts_;
  const bool is_pilot = !has_pace_;
  const SliceShape shape =
      is_pilot ? pilot_shape() : choose_shape(runs_[1]->trial, pace_, context_.budget_ns, random_);
  const std::vector<int> cpus = is_pilot || pace_.spreads ? context_.cpu.spread() : context_.cpu.gather();
  const std::size_t first = first_side_ = 1 - first_side_;

  Outcomes outcomes = run_forks(shape, cpus, first);
  if (is_pilot && cannot_live_twice(outcomes, cpus)) {
    context_.log.line(to_text(id()) +
                      ": whichever side starts second fails, so the sides run one after the other");
    unsliced_ = true;
    outcomes = run_forks(shape, cpus, first);
  }
  if (ended_early(outcomes[0]) || ended_early(outcomes[1])) {
    record_early_end(outcomes, cpus);
  } else if (learn_pace(outcomes, elapsed_ns()) && !is_pilot) {
    record_pair(outcomes, first);
  }
  last_pair_ns_ = elapsed_ns();
  spent_ns_ += last_pair_ns_;
}

bool PairedComparison::cannot_live_twice(const Outcomes& outcomes, const std::vector<int>& cpus) {
  const std::size_t second = 1 - first_side_;
  if (unsliced_ || !outcomes[second].measurement.failure || !outcomes[second].measurement.windows.empty())
    return false;
  const Outcomes reversed = run_forks(pilot_shape(), cpus, second);
  return reversed[first_side_].measurement.failure && !ended_early(reversed[second]);
}

void PairedComparison::log_failure(std::size_t side, const ForkMeasurement& fork) const {
  context_.log.line(fmt::format("{}: {} FAILED in {}: {}", to_text(runs_[side]->trial.id), side_names[side],
                                fork.failure->phase, fork.failure->message),
                    Log::Tone::bad);
  TrialChoices trials = context_.host.trials;
  trials.settings.environment = runs_[side]->trial.settings.environment;
  log_failure_details(context_.log, fork, replay_command(*runs_[side], trials, context_.host.forks, seed()));
}

void PairedComparison::record_early_end(Outcomes& outcomes, const std::vector<int>& cpus) {
  for (const std::size_t side : {0, 1}) {
    if (outcomes[side].measurement.failure) log_failure(side, outcomes[side].measurement);
  }
  // A failed base excuses the new side, so it takes more than an accident to call it failed.
  if (outcomes[0].measurement.failure && !ended_early(outcomes[1])) {
    last_base_failure_ = *outcomes[0].measurement.failure;
    if (++base_failures_ < base_failures_for_each_pair * (pairs_ + 1)) return;
  }

  broken_ = true;
  for (const std::size_t side : {0, 1}) {
    ForkMeasurement& fork = outcomes[side].measurement;
    // A side that was cut short still has to show whether it works.
    if (!ended_early(outcomes[side]) && !fork.summary) {
      fork = run_alone(context_.host.launcher(), side_request(side, pilot_shape(), cpus)).measurement;
      context_.host.review(*runs_[side], fork);
      if (fork.failure) log_failure(side, fork);
    }
    builders_[side].add_fork(static_cast<int>(attempts_),
                             ended_early(outcomes[side])
                                 ? ForkMeasurement{.failure = fork.failure, .skip_reason = fork.skip_reason}
                                 : with_slices_joined(fork));
  }
}

// Returns false if the pair ran in a way that it has itself shown to be wrong.
bool PairedComparison::learn_pace(const Outcomes& outcomes, double elapsed_ns) {
  double measured_ns = 0;
  double running_ns = 0;
  bool waits = false;
  for (const std::size_t side : {0, 1}) {
    std::vector<double> call_ns;
    std::size_t blocked = 0;
    for (const WindowReading& slice : outcomes[side].measurement.windows) {
      if (slice.warmup) continue;
      const ThreadReading& thread =
          *std::min_element(slice.threads.begin(), slice.threads.end(),
                            [](const auto& a, const auto& b) { return a.calls < b.calls; });
      call_ns.push_back(static_cast<double>(thread.wall_ns) / static_cast<double>(thread.calls));
      measured_ns += static_cast<double>(thread.wall_ns);
      running_ns += static_cast<double>(thread.blocked ? thread.wall_ns : thread.cpu_ns);
      blocked += thread.blocked ? 1 : 0;
    }
    pace_.call_ns[side] = stats::Sample(call_ns).median();
    waits = waits || 2 * blocked > call_ns.size();
  }
  const double overhead_ns = std::max(0.0, elapsed_ns - measured_ns);
  pace_.overhead_ns = !has_pace_ ? overhead_ns : std::min(pace_.overhead_ns, overhead_ns);
  if (!pace_.spreads && has_pace_ && running_ns < (1 - most_lost_time) * measured_ns) context_.cpu.move_on();

  const bool work_is_news =
      !has_background_work_ && (outcomes[0].has_background_work || outcomes[1].has_background_work);
  has_background_work_ = has_background_work_ || work_is_news;
  pace_.spreads = pace_.spreads || has_background_work_ || (waits && !has_pace_);
  has_pace_ = true;
  return !work_is_news;
}

void PairedComparison::record_pair(const Outcomes& outcomes, std::size_t first) {
  ++pairs_;
  std::array<ForkMeasurement, 2> joined;
  for (const std::size_t side : {0, 1}) {
    joined[side] = with_slices_joined(outcomes[side].measurement);
    builders_[side].add_fork(static_cast<int>(pairs_), joined[side]);
    std::vector<LibraryFacts>& known = context_.sides[side]->libraries;
    for (const LibraryFacts& library : joined[side].summary->libraries) {
      if (std::count(known.begin(), known.end(), library) == 0) known.push_back(library);
    }
  }
  const SlicedFork base{*runs_[0], outcomes[0].measurement, joined[0]};
  const SlicedFork candidate{*runs_[1], outcomes[1].measurement, joined[1]};
  const std::optional<double> look = context_.looks.early(pairs_);
  settled_ = look.has_value();
  for (Comparison& row : rows_) {
    if (const auto found = read_pair(base, candidate, first == 0, row.metric)) {
      row.unit = found->unit;
      row.pairs.push_back(found->reading);
    }
    if (look && !row.pairs.empty()) settled_ = judge_pairs(row, *look) && settled_;
  }
  if (context_.log.is_extra() && !rows_.front().pairs.empty()) {
    const PairReading& pair = rows_.front().pairs.back();
    context_.log.line(fmt::format("{} pair {}: medians {:+.2f}%, totals {:+.2f}%", to_text(id()), pairs_,
                                  100 * std::expm1(pair.median_log_ratio),
                                  100 * std::expm1(pair.total_log_ratio)));
  }
}

std::vector<Comparison> PairedComparison::rows() const {
  const std::array results{builders_[0].result(), builders_[1].result()};
  std::vector<Comparison> rows = rows_;
  if (broken_) {
    rows.resize(1);
    rows[0].base_score = results[0].primary.unit == rows[0].unit ? results[0].primary.score : not_a_number;
    rows[0].new_score = results[1].primary.score;
    mark_unmeasured(rows[0], results[0], results[1]);
    return rows;
  }
  std::erase_if(rows, [](const Comparison& row) { return row.pairs.empty(); });
  for (Comparison& row : rows) {
    if (!settled_) judge_pairs(row, context_.looks.last());
    if (row.verdict == Verdict::unresolved)
      row.note = leaning(row) + "; " + budget_advice(effort_to_settle(row) * spent_ns_ / 1e9);
    if (unsliced_) row.note += row.note.empty() ? "unsliced" : "; unsliced";
    if (!row.metric.empty()) continue;
    row.warnings = differences_between(results[0], results[1], false);
    if (base_failures_ > 0) {
      row.warnings.push_back(
          {"base-failed", fmt::format("{} of the base's forks failed, the last in {}: {}\nThose pairs were "
                                      "left out, and the others give the verdict.",
                                      base_failures_, last_base_failure_.phase, last_base_failure_.message)});
    }
    for (const std::size_t side : {0, 1}) {
      add_side_warnings(row, side_names[side],
                        setup_warnings(*runs_[side], builders_[side].inputs(), context_.host.conditions()));
    }
  }
  return rows;
}

}  // namespace benchrun::runner
