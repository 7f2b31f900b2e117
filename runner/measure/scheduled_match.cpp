#include "measure/scheduled_match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/scores.hpp"
#include "analysis/verdict.hpp"

namespace benchrun::runner {
namespace {

using Stage = MatchTime::Stage;

// What a match takes whose calls and setup are quick.
constexpr double quick_match_ns = 1.1e9;
// How many times the share of a match that is merely open.
constexpr double weight_of_few_pairs = 4;
constexpr double weight_of_leaning = 8;

bool is_slower(const Comparison& row) { return row.verdict == Verdict::slower; }

}  // namespace

ScheduledMatch::ScheduledMatch(const Match& match, ComparisonContext& context, const MatchBudget& budget)
    : match_(match),
      context_(context),
      budget_(budget),
      comparison_(std::make_unique<PairedComparison>(match, context)),
      time_{.planned_ns = std::min(quick_match_ns, budget.share_ns)} {}

void ScheduledMatch::run_pair(SharedCpu& cpu) {
  comparison_->run_pair(cpu);
  const std::size_t pairs = comparison_->pairs();
  if (pairs >= next_review_) review();
  if (!comparison_->has_pace() || time_.stage == Stage::open) return;
  time_.planned_ns = plan_ns();
  if (time_.first_plan_ns == 0) time_.first_plan_ns = time_.planned_ns;
  const bool is_past_plan = pairs >= context_.min_pairs_for_same && !comparison_->is_copied();
  time_.stage = is_past_plan ? Stage::open : pairs > 0 ? Stage::under_way : Stage::piloted;
}

// Ever more seldom, or the cost would grow with the square of the pairs.
void ScheduledMatch::review() {
  const std::size_t blocks = comparison_->pairs() / layouts_per_block;
  next_review_ = (blocks + 1 + blocks / 4) * layouts_per_block;
  const std::vector<Comparison> rows = comparison_->rows();
  leans_to_change_ = std::any_of(rows.begin(), rows.end(), [](const Comparison& row) {
    return row.verdict != Verdict::same && std::abs(row.change) > row.threshold;
  });
  looks_slower_ = std::any_of(rows.begin(), rows.end(), is_slower);
}

bool ScheduledMatch::start_confirmation_if_due(bool at_end) {
  if (!met_other_jobs_ || beside_others_) return false;
  if (at_end) review();
  if (!looks_slower_) return false;
  beside_others_ = std::exchange(comparison_, std::make_unique<PairedComparison>(match_, context_));
  is_extended_ = false;
  next_review_ = layouts_per_block;
  time_ = {.planned_ns = time_.planned_ns};
  return true;
}

bool ScheduledMatch::has_time() {
  const double spent_ns = comparison_->spent_ns() + comparison_->last_pair_ns() / 2;
  if (spent_ns < budget_.usual_ns) return true;
  // Asked once, so that a row cannot stop at the moment when noise favours a verdict.
  is_extended_ = is_extended_ || (spent_ns < budget_.extended_ns && comparison_->deserves_more_time());
  return is_extended_ && spent_ns < budget_.extended_ns;
}

void ScheduledMatch::end(bool for_total_budget) {
  ran_out_of_total_ = for_total_budget;
  if (time_.stage != Stage::open) time_.planned_ns = comparison_->spent_ns();
  time_.stage = Stage::ended;
}

double ScheduledMatch::weighted_time_ns() const {
  return comparison_->spent_ns() / (leans_to_change_ ? weight_of_leaning : 1) /
         (comparison_->pairs() < context_.min_pairs_for_same ? weight_of_few_pairs : 1);
}

double ScheduledMatch::next_pair_ns() const {
  return comparison_->has_pace() ? comparison_->expected_ns(comparison_->pairs() + 1) : 0;
}

double ScheduledMatch::plan_ns() const {
  if (comparison_->is_copied()) return comparison_->spent_ns() + comparison_->expected_for_setups_ns();
  // The pairs beyond the minimum come only while there is time.
  const auto with = [this](std::size_t pairs) {
    return comparison_->spent_ns() + comparison_->expected_ns(pairs);
  };
  return std::max(with(context_.min_pairs), std::min(with(context_.min_pairs_for_same), budget_.extended_ns));
}

MatchTime ScheduledMatch::time() const {
  MatchTime time = time_;
  time.runs_alone = runs_alone();
  time.spent_ns = comparison_->spent_ns();
  time.limit_ns = is_extended_ || leans_to_change_ ? budget_.extended_ns : budget_.usual_ns;
  return time;
}

const PairedComparison& ScheduledMatch::deciding() const {
  const bool is_unconfirmed =
      beside_others_ && !comparison_->is_decided() && comparison_->pairs() < context_.min_pairs;
  return is_unconfirmed ? *beside_others_ : *comparison_;
}

void ScheduledMatch::note_little_time(Comparison& row) const {
  const std::size_t pairs = row.pairs.size();
  if (row.verdict == Verdict::failed || row.verdict == Verdict::skipped) return;
  // Less than a block has not evened out the layouts.
  const std::size_t fewest = is_change(row.verdict) ? layouts_per_block : context_.min_pairs;
  if (ran_out_of_total_ && pairs < fewest && !deciding().is_decided()) {
    row.verdict = Verdict::unresolved;
    row.note = fmt::format("too little time: --total-budget ran out after {} of {} pairs", pairs,
                           context_.min_pairs);
  } else if (row.verdict == Verdict::same && ran_out_of_total_ && pairs < context_.min_pairs_for_same) {
    add_note(row, fmt::format("little time: {} of the usual {} pairs", pairs, context_.min_pairs_for_same));
  } else if (row.verdict == Verdict::same && budget_.is_cut_by_total) {
    add_note(row, "little time: watched more briefly than usual");
  }
}

std::vector<Comparison> ScheduledMatch::rows() const {
  std::vector<Comparison> rows = deciding().rows();
  if (rows.empty() && ran_out_of_total_) {
    const TrialSpec& trial = match_.candidate.trial;
    rows.push_back({.id = trial.id, .unit = score_unit(trial), .threshold = trial.settings.threshold});
    if (match_.base.trial.id != trial.id) rows.back().base_id = match_.base.trial.id;
  }
  for (Comparison& row : rows) note_little_time(row);
  if (!beside_others_ || rows.empty()) return rows;
  if (&deciding() == beside_others_.get()) {
    for (Comparison& row : rows) {
      if (is_slower(row)) add_note(row, "measured beside other jobs, and not yet confirmed alone");
    }
  } else if (std::none_of(rows.begin(), rows.end(), is_slower)) {
    add_note(rows.front(), "measured again alone, as it was slower beside other jobs");
  }
  return rows;
}

std::string ScheduledMatch::outcome() const {
  const std::vector<Comparison> found = rows();
  std::string text(found.empty() ? "no score" : name_of(found.front().verdict));
  if (!found.empty() && !std::isnan(found.front().change))
    text += fmt::format(" ({:+.2f}%)", 100 * found.front().change);
  const PairedComparison& measured = deciding();
  text += fmt::format(" after {} pairs in {}", measured.pairs(), duration_text(measured.spent_ns() / 1e9));
  if (measured.is_copied()) return text + fmt::format(", copied from {} setups a side", measured.setups());
  if (beside_others_ && &measured == comparison_.get()) text += ", measured again alone";
  if (measured.spent_ns() - measured.last_pair_ns() > budget_.usual_ns)
    text += is_extended_ ? "; it was open, and got more time"
                         : "; over the budget, to reach the minimum of pairs";
  return text;
}

}  // namespace benchrun::runner
