#include "measure/paired_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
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

bool ended_early(const SideOutcome& outcome) {
  return outcome.measurement.failure || outcome.measurement.skip_reason;
}

std::string budget_advice(double seconds) {
  if (!(seconds < 3600)) return "it is too noisy, or too near the threshold, for more time to settle it";
  return fmt::format("--budget {:.0f}s would probably settle it", std::ceil(seconds));
}

}  // namespace

PairedComparison::PairedComparison(const Run& base, const Run& candidate, ComparisonContext& arena)
    : runs_{&base, &candidate},
      arena_(arena),
      tallies_{ResultBuilder(base, arena.host.invocation), ResultBuilder(candidate, arena.host.invocation)},
      random_(seed()),
      first_side_(random_.below(2)),
      unsliced_(base.trial.settings.unsliced || candidate.trial.settings.unsliced) {
  pace_.spreads = id().threads > 1 || base.benchmark->polls_stop_flag || candidate.benchmark->polls_stop_flag;
  for (std::string& label : row_labels(candidate, arena.host.options)) {
    rows_.push_back({.id = id(),
                     .metric = std::move(label),
                     .unit = score_unit(candidate.trial),
                     .threshold = candidate.trial.settings.threshold});
    if (base.trial.id != id()) rows_.back().base_id = base.trial.id;
  }
}

std::vector<std::string> PairedComparison::row_labels(const Run& candidate, const Options& options) {
  std::vector<std::string> labels{""};
  const std::vector<MemberInfo>& members = candidate.benchmark->members;
  for (std::size_t i = 0; members.size() > 1 && i < members.size(); ++i) labels.push_back(members[i].name);
  for (const std::string& metric : options.compare.metrics) {
    if (std::count(labels.begin(), labels.end(), metric) == 0) labels.push_back(metric);
  }
  return labels;
}

std::uint64_t PairedComparison::seed() const {
  return stats::derive_seed(arena_.host.invocation->seed, key_of(id()), static_cast<std::int64_t>(attempts_));
}

SideRequest PairedComparison::entrant(std::size_t side, const SliceShape& shape,
                                      const std::vector<int>& cpus) const {
  const Run& run = *runs_[side];
  SideRequest entrant{
      arena_.host.request_for(run, seed()), arena_.host.environment_for(run), windows_of(run.trial, shape),
      static_cast<std::size_t>(run.trial.id.threads) + (run.benchmark->polls_stop_flag ? 1 : 0)};
  entrant.request.directed = entrant.request.report_at_once = true;
  entrant.request.cpus = cpus;
  // At one address, the sides would share branch predictions, and one would learn from the other's inputs.
  entrant.request.mapping_seed = stats::derive_seed(seed(), side_names[side], 0);
  return entrant;
}

PairedComparison::Outcomes PairedComparison::play(const SliceShape& shape, const std::vector<int>& cpus,
                                                  std::size_t first) {
  Launcher& launcher = arena_.host.launcher();
  const SideRequest leader = entrant(first, shape, cpus);
  const SideRequest follower = entrant(1 - first, shape, cpus);
  // The first pair is frozen just in case.
  Outcomes outcomes =
      unsliced_ ? Outcomes{run_alone(launcher, leader), run_alone(launcher, follower)}
                : run_sliced(launcher, {&leader, &follower}, has_background_work_ || attempts_ == 1);
  if (first == 1) std::swap(outcomes[0], outcomes[1]);
  for (const std::size_t side : {0, 1}) {
    // Both sides fail, since a base that was replaced is not excused as a broken one is.
    if (!arena_.host.review(*runs_[side], outcomes[side].measurement))
      outcomes[1 - side].measurement = outcomes[side].measurement;
  }
  return outcomes;
}

void PairedComparison::play_pair() {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed_ns = [start] {
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  };
  // The first pair does not count. It has all CPUs, or a library that sizes its thread pool by them would
  // hide that it has one.
  const bool trying = ++attempts_ == 1;
  const SliceShape shape =
      trying ? pilot_shape() : choose_shape(runs_[1]->trial, pace_, arena_.budget_ns, random_);
  const std::vector<int> cpus = trying || pace_.spreads ? arena_.home.spread() : arena_.home.gather();
  const std::size_t first = first_side_ = 1 - first_side_;

  Outcomes outcomes = play(shape, cpus, first);
  if (trying && cannot_live_twice(outcomes, cpus)) {
    arena_.log.line(to_text(id()) +
                    ": whichever side starts second fails, so the sides run one after the other");
    unsliced_ = true;
    outcomes = play(shape, cpus, first);
  }
  if (ended_early(outcomes[0]) || ended_early(outcomes[1])) {
    record_breakage(outcomes, cpus);
  } else if (learn_pace(outcomes, elapsed_ns()) && !trying) {
    record_pair(outcomes, first);
  }
  last_pair_ns_ = elapsed_ns();
  spent_ns_ += last_pair_ns_;
}

bool PairedComparison::cannot_live_twice(const Outcomes& outcomes, const std::vector<int>& cpus) {
  const std::size_t second = 1 - first_side_;
  if (unsliced_ || !outcomes[second].measurement.failure || !outcomes[second].measurement.windows.empty())
    return false;
  const Outcomes reversed = play(pilot_shape(), cpus, second);
  return reversed[first_side_].measurement.failure && !ended_early(reversed[second]);
}

void PairedComparison::record_breakage(Outcomes& outcomes, const std::vector<int>& cpus) {
  broken_ = true;
  for (const std::size_t side : {0, 1}) {
    ForkMeasurement& fork = outcomes[side].measurement;
    // A side that was cut short still has to show whether it works.
    if (!ended_early(outcomes[side]) && !fork.summary) {
      fork = run_alone(arena_.host.launcher(), entrant(side, pilot_shape(), cpus)).measurement;
      arena_.host.review(*runs_[side], fork);
    }
    tallies_[side].add_fork(static_cast<int>(attempts_),
                            ended_early(outcomes[side])
                                ? ForkMeasurement{.failure = fork.failure, .skip_reason = fork.skip_reason}
                                : with_slices_joined(fork));
    if (!fork.failure) continue;
    arena_.log.line(fmt::format("{}: {} FAILED in {}: {}", to_text(runs_[side]->trial.id), side_names[side],
                                fork.failure->phase, fork.failure->message),
                    Log::Tone::bad);
    Options options = arena_.host.options;
    options.settings.environment = runs_[side]->trial.settings.environment;
    log_failure_details(arena_.log, fork, replay_command(*runs_[side], options, seed()));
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
  pace_.overhead_ns = attempts_ == 1 ? overhead_ns : std::min(pace_.overhead_ns, overhead_ns);
  if (!pace_.spreads && attempts_ > 1 && running_ns < (1 - most_lost_time) * measured_ns)
    arena_.home.move_on();

  const bool company_is_news =
      !has_background_work_ && (outcomes[0].has_background_work || outcomes[1].has_background_work);
  has_background_work_ = has_background_work_ || company_is_news;
  pace_.spreads = pace_.spreads || has_background_work_ || (waits && attempts_ == 1);
  return !company_is_news;
}

void PairedComparison::record_pair(const Outcomes& outcomes, std::size_t first) {
  ++pairs_;
  std::array<ForkMeasurement, 2> joined;
  for (const std::size_t side : {0, 1}) {
    joined[side] = with_slices_joined(outcomes[side].measurement);
    tallies_[side].add_fork(static_cast<int>(pairs_), joined[side]);
    std::vector<LibraryFacts>& known = arena_.sides[side]->libraries;
    for (const LibraryFacts& library : joined[side].summary->libraries) {
      if (std::count(known.begin(), known.end(), library) == 0) known.push_back(library);
    }
  }
  const SlicedFork base{*runs_[0], outcomes[0].measurement, joined[0]};
  const SlicedFork candidate{*runs_[1], outcomes[1].measurement, joined[1]};
  const std::optional<double> look = arena_.looks.early(pairs_);
  settled_ = look.has_value();
  for (Comparison& row : rows_) {
    if (const auto found = read_pair(base, candidate, first == 0, row.metric)) {
      row.unit = found->unit;
      row.pairs.push_back(found->reading);
    }
    if (look && !row.pairs.empty()) settled_ = judge_pairs(row, *look) && settled_;
  }
  if (arena_.log.is_extra() && !rows_.front().pairs.empty()) {
    const PairReading& pair = rows_.front().pairs.back();
    arena_.log.line(fmt::format("{} pair {}: medians {:+.2f}%, totals {:+.2f}%", to_text(id()), pairs_,
                                100 * std::expm1(pair.median_log_ratio),
                                100 * std::expm1(pair.total_log_ratio)));
  }
}

std::vector<Comparison> PairedComparison::rows() const {
  const std::array results{tallies_[0].result(), tallies_[1].result()};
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
    if (!settled_) judge_pairs(row, arena_.looks.last());
    if (row.verdict == Verdict::unresolved)
      row.note = leaning(row) + "; " + budget_advice(effort_to_settle(row) * spent_ns_ / 1e9);
    if (unsliced_) row.note += row.note.empty() ? "unsliced" : "; unsliced";
    if (!row.metric.empty()) continue;
    row.warnings = differences_between(results[0], results[1], false);
    for (const std::size_t side : {0, 1}) {
      add_side_warnings(row, side_names[side],
                        setup_warnings(*runs_[side], tallies_[side].inputs(), arena_.host.conditions()));
    }
  }
  return rows;
}

}  // namespace benchrun::runner
