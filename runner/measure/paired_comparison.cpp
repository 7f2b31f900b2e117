#include "measure/paired_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/pair_warnings.hpp"
#include "analysis/setup_verdicts.hpp"
#include "analysis/side_checks.hpp"
#include "analysis/slices.hpp"
#include "analysis/verdict.hpp"
#include "stats/looks.hpp"

namespace benchrun::runner {
namespace {

using Kind = PairOutcome::Kind;

// A failed base excuses the new side, so it takes more than an accident to call it failed.
constexpr std::size_t base_failures_for_each_pair = 3;
// Late enough to be held against short pairs, and at the start of a block, which further long pairs then
// fill.
constexpr std::size_t first_long_pair = 2 * layouts_per_block;
constexpr std::size_t most_linked_pairs = 3;
// What loads that straddle two cache lines can cost a whole benchmark.
constexpr double largest_effect_of_data = 0.25;
constexpr double long_share_of_alpha = 0.2;

stats::Looks short_looks(const ComparisonContext& context) {
  return {context.alpha * (1 - long_share_of_alpha), context.min_pairs, layouts_per_block};
}

stats::Looks long_looks(const ComparisonContext& context) {
  return {context.alpha * long_share_of_alpha, layouts_per_block, layouts_per_block};
}

std::string budget_advice(double seconds) {
  if (!(seconds < 3600)) return "it is too noisy, or too near the threshold, for more time to settle it";
  return fmt::format("--budget {:.0f}s would probably settle it", std::ceil(seconds));
}

}  // namespace

PairedComparison::PairedComparison(const Match& match, ComparisonContext& context)
    : match_(match), context_(context), runner_(match, context.tools), setup_log_(context.tools.log, id()) {
  plan_setups();
  start_rows();
}

void PairedComparison::start_rows() {
  const auto builder = [this](const Run& run) {
    return ResultBuilder(run, context_.tools.host.invocation());
  };
  builders_.emplace(Builders{builder(match_.base), builder(match_.candidate), builder(match_.candidate)});
  rows_.clear();
  const TrialSpec& trial = match_.candidate.trial;
  for (std::string& label : row_labels(match_.candidate, context_.metrics)) {
    rows_.push_back({.id = id(),
                     .metric = std::move(label),
                     .unit = score_unit(trial),
                     .threshold = trial.settings.threshold});
    if (match_.base.trial.id != id()) rows_.back().base_id = match_.base.trial.id;
  }
  pairs_ = long_pairs_ = pairs_led_by_long_ = setups_.done = 0;
  long_pairs_lead_ = false;
}

bool PairedComparison::owes_pairs() const {
  return is_copied() || pairs_ < context_.min_pairs ||
         (long_pairs_lead_ && pairs_led_by_long_ + 1 < context_.min_pairs);
}

bool PairedComparison::deserves_more_time() const {
  if (pairs_ < context_.min_pairs_for_same) return true;
  const std::vector<Comparison> judged = rows();
  return std::any_of(judged.begin(), judged.end(), [this](const Comparison& row) {
    return row.verdict == Verdict::unresolved &&
           (std::abs(row.change) > row.threshold / 2 || long_pairs_ > 1);
  });
}

// These only serve a warning, so they come when there is time, and are repeated only if they surprise.
bool PairedComparison::wants_linked_pair() const {
  if (!layout_obstacle_->empty() || pairs_ != first_long_pair || spent_ns_ > context_.tools.budget_ns / 2)
    return false;
  return linked_ratios_.empty() || (linked_ratios_.size() < most_linked_pairs &&
                                    differs_from_layouts(rows_.front(), linked_ratios_.back()));
}

std::size_t PairedComparison::long_pair_index() const {
  return std::min(first_long_pair, context_.min_pairs - 1);
}

double PairedComparison::expected_ns(std::size_t pairs) const {
  if (pairs <= pairs_) return 0;
  if (is_copied()) return last_pair_ns_;
  const std::size_t long_ones = long_pairs_lead_                                           ? pairs - pairs_
                                : pairs_ <= long_pair_index() && long_pair_index() < pairs ? 1
                                                                                           : 0;
  const double long_ns = long_ones == 0 ? 0 : runner_.expected_ns(PairLife::long_lived);
  return static_cast<double>(long_ones) * long_ns +
         static_cast<double>(pairs - pairs_ - long_ones) *
             runner_.expected_ns(brief_pairs_do_ ? PairLife::brief : PairLife::usual);
}

PairLife PairedComparison::next_life() const {
  if (long_pairs_lead_ || pairs_ == long_pair_index()) return PairLife::long_lived;
  return brief_pairs_do_ ? PairLife::brief : PairLife::usual;
}

bool PairedComparison::is_within_block() const {
  return !is_copied() && layout_obstacle_ && layout_obstacle_->empty() && pairs_ % layouts_per_block != 0;
}

void PairedComparison::run_pair(SharedCpu& cpu) {
  if (!layout_obstacle_) {
    layout_obstacle_ = context_.most_layouts < layouts_per_block ? "--layouts allows no others"
                                                                 : context_.tools.layouts.obstacle(match_);
  }
  const Launcher& launcher = context_.tools.host.launcher();
  const double start_ns = launcher.now_ns();
  if (is_copied()) {
    run_setup(cpu);
  } else {
    run_own_pair(cpu);
  }
  last_pair_ns_ = launcher.now_ns() - start_ns;
  spent_ns_ += last_pair_ns_;
}

std::optional<std::size_t> PairedComparison::layout_for(std::size_t number) const {
  if (!layout_obstacle_->empty()) return std::nullopt;
  return number % (context_.most_layouts / layouts_per_block * layouts_per_block);
}

void PairedComparison::run_own_pair(SharedCpu& cpu) {
  const bool as_linked = wants_linked_pair();
  const std::optional<std::size_t> layout = as_linked ? std::nullopt : layout_for(pairs_);
  const PairOutcome outcome = runner_.run(layout, as_linked ? PairLife::brief : next_life(), cpu);
  if (match_.candidate.trial.settings.setups == 0 && !runner_.is_unsliced() &&
      obstacle_to_sharing(context_.tools.host).empty())
    setup_log_.note_own_setups({&outcome.forks[0], &outcome.forks[1]});
  if (outcome.kind != Kind::measured || !as_linked) return record(outcome, layout);
  const auto found =
      SlicedPair(match_.base, match_.candidate, outcome.forks, outcome.base_went_first).read("");
  linked_ratios_.push_back(found ? found->reading.median_log_ratio : not_a_number);
}

void PairedComparison::record(const PairOutcome& outcome, std::optional<std::size_t> layout) {
  if (outcome.kind == Kind::measured) {
    record_pair(outcome, layout);
  } else if (outcome.kind == Kind::layouts_fail) {
    context_.tools.log.line(
        fmt::format("{}: {}; comparing the files as linked", to_text(id()), outcome.cause));
    layout_obstacle_ = outcome.cause;
    start_rows();
  } else if (outcome.kind == Kind::not_copied) {
    stop_copying(outcome.cause);
  } else if (outcome.kind != Kind::not_counted) {
    record_early_end(outcome);
  }
}

void PairedComparison::record_early_end(const PairOutcome& outcome) {
  if (outcome.kind == Kind::base_accident) {
    last_base_failure_ = *outcome.forks[0].failure;
    if (++base_failures_ < base_failures_for_each_pair * (pairs_ + 1)) return;
  }
  broken_ = true;
  for (const std::size_t side : {0, 1}) {
    // A side that was cut short still has to show whether it works.
    const ForkMeasurement& own = outcome.forks[side];
    const ForkMeasurement fork =
        own.failure || own.skip_reason || own.summary ? own : runner_.check_side(side);
    builders_->of(side).add_fork(
        static_cast<int>(pairs_ + 1),
        fork.failure || fork.skip_reason
            ? ForkMeasurement{.failure = fork.failure, .skip_reason = fork.skip_reason}
            : with_slices_joined(fork));
  }
}

void PairedComparison::record_pair(const PairOutcome& outcome, std::optional<std::size_t> layout) {
  ++pairs_;
  pairs_led_by_long_ += long_pairs_lead_ ? 1 : 0;
  const SlicedPair pair(match_.base, match_.candidate, outcome.forks, outcome.base_went_first,
                        outcome.short_slices, runner_.runs_on_one_cpu());
  for (const std::size_t side : {0, 1}) {
    builders_->of(side).add_fork(static_cast<int>(pairs_), with_slices_joined(outcome.forks[side]),
                                 is_copied() ? static_cast<int>(setups_.done + 1) : 0);
    std::vector<LibraryFacts>& known = context_.sides[side]->libraries;
    for (const LibraryFacts& library : outcome.forks[side].summary->libraries) {
      if (std::count(known.begin(), known.end(), library) == 0) known.push_back(library);
    }
  }
  if (pair.is_long())
    builders_->long_parts.add_fork(static_cast<int>(++long_pairs_), pair.long_part_of_new_side());

  for (Comparison& row : rows_) {
    auto found = pair.read(row.metric);
    if (!found) continue;
    found->reading.layout = layout;
    if (is_copied()) found->reading.setup = setups_.done;
    row.unit = found->unit;
    row.better = found->better;
    row.pairs.push_back(found->reading);
    row.layouts = std::max(row.layouts, layout.value_or(0) + 1);
    row.watched_seconds = std::fmax(row.watched_seconds, pair.shorter_life_ns() / 1e9);
  }
  if (context_.tools.log.is_extra() && !rows_.front().pairs.empty()) {
    const PairReading& reading = rows_.front().pairs.back();
    context_.tools.log.line(fmt::format(
        "{} pair {}: medians {:+.2f}%, totals {:+.2f}%{}", to_text(id()), pairs_,
        100 * std::expm1(reading.median_log_ratio), 100 * std::expm1(reading.total_log_ratio),
        pair.is_long() ? fmt::format(", long {:+.2f}%", 100 * std::expm1(reading.long_log_ratio)) : ""));
  }
  // Not after every pair, or the cost would grow with the square of their number.
  look_at_rows(pair.is_long() || pairs_ == layouts_per_block || short_looks(context_).early(pairs_));
}

void PairedComparison::look_at_rows(bool reviews_long_pairs) {
  const std::optional<double> long_look = long_looks(context_).early(long_pairs_);
  if (!reviews_long_pairs && !(long_pairs_lead_ && long_look)) return;
  const std::vector<PairSamples> samples(rows_.begin(), rows_.end());
  if (reviews_long_pairs) {
    // Once a long pair has seen no stall, the pairs that `same` still lacks only look for odd processes.
    const bool lacks_only_processes = long_pairs_ > 0 && pairs_ < context_.min_pairs_for_same &&
                                      samples.front().lie_well_within(rows_.front().threshold);
    brief_pairs_do_ = lacks_only_processes || samples.front().scatter();
    long_pairs_lead_ =
        std::any_of(samples.begin(), samples.end(), std::mem_fn(&PairSamples::long_pairs_must_lead));
  }
  // The number of setups is fixed in advance, so they have no early looks.
  const std::optional<double> look = long_pairs_lead_ ? long_look : short_looks(context_).early(pairs_);
  settled_ = look && !is_copied();
  for (std::size_t i = 0; i < rows_.size() && settled_; ++i) {
    Comparison& row = rows_[i];
    if (row.pairs.empty()) continue;
    if (long_pairs_lead_) {
      settled_ = judge_long_pairs(row, samples[i], *look);
    } else {
      settled_ = judge_short_pairs(row, samples[i], *look) &&
                 (row.verdict != Verdict::same || pairs_ >= context_.min_pairs_for_same);
    }
  }
}

void PairedComparison::judge(Comparison& row, const PairSamples& samples) const {
  const double alpha = (long_pairs_lead_ ? long_looks(context_) : short_looks(context_)).last();
  if (!settled_) (long_pairs_lead_ ? judge_long_pairs : judge_short_pairs)(row, samples, alpha);
  if (is_copied()) {
    allow_for_setups(row, alpha);
  } else if (row.verdict == Verdict::unresolved) {
    row.note = leaning(row) + "; " + budget_advice(effort_to_settle(row) * spent_ns_ / 1e9);
  }
}

void PairedComparison::add_warnings(Comparison& row, const PairSamples& samples) const {
  const Host& host = context_.tools.host;
  Layouts& layouts = context_.tools.layouts;
  row.warnings = differences_between(builders_->base.outline(), builders_->candidate.outline(), false);
  add_side_warnings(row, side_names[0],
                    setup_warnings(match_.base, builders_->base.inputs(), host.conditions()));
  add_side_warnings(row, side_names[1],
                    setup_warnings(match_.candidate, builders_->candidate.inputs(), host.conditions()));
  if (base_failures_ > 0) {
    row.warnings.push_back(
        {"base-failed", fmt::format("{} of the base's forks failed, the last in {}: {}\n"
                                    "Those pairs were left out, and the others give the verdict.",
                                    base_failures_, last_base_failure_.phase, last_base_failure_.message)});
  }
  if (setups_.failed_copy) row.warnings.push_back(*setups_.failed_copy);
  warn_of_placement(row, samples, linked_ratios_);
  if (layout_obstacle_->empty()) {
    warn_of_one_layout(row, layouts.left_in_place(match_));
  } else if (is_change(row.verdict) && layouts.has_moved(match_)) {
    warn_of_one_layout(row, *layout_obstacle_);
  }
}

std::vector<Comparison> PairedComparison::rows() const {
  std::vector<Comparison> rows = rows_;
  if (broken_) {
    const std::array results{builders_->base.result(), builders_->candidate.result()};
    rows.resize(1);
    rows[0].base_score = results[0].primary.unit == rows[0].unit ? results[0].primary.score : not_a_number;
    rows[0].new_score = results[1].primary.score;
    mark_unmeasured(rows[0], results[0], results[1]);
    return rows;
  }
  std::erase_if(rows, [](const Comparison& row) { return row.pairs.empty(); });
  const CpuUse& cpu_use = runner_.cpu_use();
  for (Comparison& row : rows) {
    const PairSamples samples(row);
    judge(row, samples);
    if (row.metric.empty()) add_warnings(row, samples);
    warn_of_far_off_pairs(row, samples);
    if (cpu_use.lacked_cpus(id().threads, context_.tools.host.cpu_count()) && is_timed(row))
      doubt_for_busy_cpus(row, cpu_use.sides_use_threads_alike());
    if (row.basis == "long") add_note(row, "long-lived pairs decided, as short ones show otherwise");
    if (is_change(row.verdict) && is_timed(row) && std::abs(row.change) < largest_effect_of_data &&
        context_.tools.layouts.has_shifted_data(match_))
      add_note(row, "static data has shifted within its cache lines too, which layouts do not vary");
    if (row.metric.empty() && !runner_.failure_in_job().empty()) add_note(row, runner_.failure_in_job());
    if (runner_.is_unsliced()) add_note(row, "unsliced");
    if (match_.base.trial.settings.cold && match_.candidate.trial.settings.cold) add_note(row, "cold");
  }
  return rows;
}

Result PairedComparison::new_result() const {
  return (long_pairs_lead_ && !broken_ ? builders_->long_parts : builders_->candidate).result();
}

}  // namespace benchrun::runner
