#pragma once

#include "formats/table/parts.hpp"
#include "measure/pair_source.hpp"
#include "model/events.hpp"
#include "plan/slicing.hpp"

namespace benchrun::runner {

// What all matches of one comparison go by.
struct ComparisonRules {
  std::size_t table_rows = 1;  // that share the error rate
  std::optional<std::size_t> min_pairs;
  bool has_fixed_count = false;  // of `min_pairs`
  std::size_t most_layouts = 0;
  double budget_ns = 0;    // of one match
  bool may_extend = true;  // the user has given no budget
  double share_ns = 0;     // what one match can expect, with the total budget in mind
  bool is_cut_by_total = false;
};

// One match, pair after pair: chooses the next pair, looks at the rows, and says whether they need more.
class PairedComparison {
 public:
  PairedComparison(std::unique_ptr<PairSource> source, const ComparisonRules& rules)
      : source_(std::move(source)), rules_(rules) {}

  // Returns false if a pilot was given up. `now_ns` is the clock that budgets are spent by.
  bool run_pair(SharedCpu& cpu, double patience_ns, const std::function<double()>& now_ns) {
    const PairOrder order{next_layout() % rules_.most_layouts, life_of(units_), patience_ns,
                          units_ == first_long_pair && charged_ns_ < rules_.share_ns / 2};
    const double start_ns = now_ns();
    const PairEnd end = source_->run_pair(order, cpu);
    const double ns = now_ns() - start_ns;
    spent_ns_ += ns;
    charged_ns_ += ns - end.uncharged_ns;
    is_broken_ = end.kind == PairEnd::Kind::broken;
    if (end.kind == PairEnd::Kind::started_again) start_again();
    if (end.kind == PairEnd::Kind::counted) {
      ++units_;
      // Not after every pair, or the cost would grow with the square of their number.
      const bool is_young = units_ == 1 || (units_ <= usual_units() && !is_within_block());
      // The last pairs may have raised a doubt that the row's end would leave unchecked.
      if (is_young || order.life == PairLife::long_lived || looks().size_from(units_) == units_ ||
          !wants_more())
        review();
    }
    if (units_ <= 1)
      first_plan_ns_ = source_->expected_ns(PairLife::usual) ? spent_ns_ + ns_to_next_look() : 0;
    return end.kind != PairEnd::Kind::given_up;
  }

  bool wants_more() const {
    if (is_decided()) return false;
    if (owes_pairs()) return true;
    if (rules_.has_fixed_count || units_ >= most_units) return false;
    if (is_within_block() && units_ != looks().owed_size()) return true;
    const double spent_ns = charged_ns_ + expected_ns(units_ + layouts_per_block) / 2;
    if (spent_ns < rules_.budget_ns) return true;
    if (!rules_.may_extend || !outlook_.is_open) return false;
    if (outlook_.may_hide_much) return spent_ns < longest_budget_ns || units_ < longest_budget_pairs;
    // The effort is that for an early look, of which the last one needs about half.
    const bool could_settle = outlook_.effort * rules_.budget_ns / 2 < 2 * extended_budget_ns;
    return spent_ns < extended_budget_ns && (outlook_.leans_slower || could_settle);
  }

  // Whether the next pair belongs to the block of the last. What a layout costs depends on the moment, so
  // they even out best in a row.
  bool is_within_block() const { return !is_decided() && units_ % layouts_per_block != 0; }

  bool owes_pairs() const { return !is_decided() && (outlook_.lacks_pairs || units_ < looks().owed_size()); }

  void end(bool for_total_budget) {
    ran_out_of_total_ = for_total_budget;
    has_ended_ = true;
    source_->end();
  }

  void note_other_jobs() { met_other_jobs_ = true; }

  // If it looks slower beside other jobs, starts it again alone and returns true.
  bool start_confirmation_if_due(bool at_end) {
    if (!met_other_jobs_ || !beside_others_.empty() || is_broken_) return false;
    // Where rows share a setup, a late start would take all those setups again.
    const bool starts_early =
        source_->needs().shared_setup != 0 && units_ == layouts_per_block && outlook_.leans_far;
    if (!at_end && !starts_early && !outlook_.is_slower) return false;
    std::vector<Comparison> found = rows();
    if (!starts_early && std::ranges::count(found, Verdict::slower, &Comparison::verdict) == 0) return false;
    beside_others_ = std::move(found);
    source_->drop_pairs();
    start_again();
    outlook_.leans_slower = true;
    return true;
  }

  const PairSource& source() const { return *source_; }
  bool runs_alone() const { return !beside_others_.empty() || source_->needs().machine; }
  bool has_pairs() const { return units_ > 0; }
  std::size_t next_layout() const { return first_layout_ + units_; }
  bool leans_slower() const { return outlook_.leans_slower; }
  // Whether to stop now could let a regression pass.
  bool is_at_risk() const { return owes_pairs() || outlook_.leans_slower || outlook_.may_hide_much; }
  double spent_ns() const { return spent_ns_; }
  double next_pair_ns() const { return expected_ns(units_ + 1); }

  // Until the next look that could call it `same`.
  double ns_to_next_look() const {
    return expected_ns(std::max(usual_units(), looks().size_from(units_ + 1)));
  }

  Task task() const {
    const double limit_ns = !rules_.may_extend       ? rules_.budget_ns
                            : outlook_.may_hide_much ? longest_budget_ns
                                                     : extended_budget_ns;
    Task task{.nominal = std::min(quick_match_ns, rules_.share_ns) / 1e9,
              .first_plan = first_plan_ns_ / 1e9,
              .total = spent_ns_ / 1e9,
              .spent = spent_ns_ / 1e9,
              .is_past_plan = has_ended_ || units_ >= usual_units(),
              .runs_alone = runs_alone()};
    // What has stayed open so long will probably do so for as long again.
    if (!has_ended_)
      task.total +=
          (task.is_past_plan ? std::clamp(limit_ns - charged_ns_, 0.0, spent_ns_) : ns_to_next_look()) / 1e9;
    return task;
  }

  std::vector<Comparison> rows() const {
    if (!beside_others_.empty() && owes_pairs()) {
      std::vector<Comparison> rows = beside_others_;
      for (Comparison& row : rows) add_note(row, "measured beside other jobs, and not yet confirmed alone");
      return rows;
    }
    std::vector<Comparison> rows = source_->rows();
    std::erase_if(rows, [this](const Comparison& row) {
      return awaits_verdict(row) && row.pairs.empty() && !(has_ended_ && row.metric.empty());
    });
    const Standard standard = settled_by_.value_or(looks().last());
    for (Comparison& row : rows) {
      if (!awaits_verdict(row)) continue;
      Doubt doubt = is_timed(row) ? source_->doubt() : Doubt();
      doubt.rounding = row.rounding;
      const Judgement found = judge(row, standard, doubt);
      record_judgement(row, found);
      const Verdict undoubted =
          doubt.is_of_other_work() || doubt.rounding > 0 ? judge(row, standard).verdict : row.verdict;
      if (found.lacks_cpus) {
        row.note =
            "other work held up the base's threads more than the new side's; run it when CPUs are free";
      } else if (row.verdict == Verdict::unresolved && undoubted == row.verdict) {
        row.note = advice_on(row, found);
      }
      if (doubt.is_of_other_work()) warn_of_busy_cpus(row, found.lacks_cpus ? row.verdict : undoubted);
      if (row.pairs.empty()) continue;
      if (row.verdict == Verdict::same && rules_.is_cut_by_total && !std::isnan(row.watched_seconds))
        add_note(row, "little time: watched more briefly than usual");
      if (found.long_pairs_disagree) add_note(row, "long-lived pairs decided, as short ones show otherwise");
      source_->add_remarks(row);
      warn_of_far_off_pairs(row);
    }
    const auto slower = [](const auto& all) {
      return std::ranges::count(all, Verdict::slower, &Comparison::verdict);
    };
    if (slower(beside_others_) > 0 && slower(rows) == 0 && !rows.empty())
      add_note(rows.front(), "measured again alone, as it was slower beside other jobs");
    return rows;
  }

  Result new_result() const { return source_->new_result(outlook_.long_pairs_disagree); }

  // What it would need beyond the time that it has had, if one of its rows was not checked; otherwise 0.
  double missing_ns() const {
    double ns = 0;
    for (const Comparison& row : rows()) {
      if (is_unchecked(row)) ns = std::max(ns, needed_ns(row, judge(row, looks().last())) - spent_ns_);
    }
    return ran_out_of_total_ ? ns : 0;
  }

  void report_end(Events& events, std::size_t number, std::size_t count) const {
    using Overrun = MatchEnd::Overrun;
    std::vector<Comparison> found = rows();
    std::erase_if(found, [](const Comparison& row) { return !row.metric.empty(); });
    sort_worst_first(found);
    const Overrun overrun = charged_ns_ - expected_ns(units_ + 1) <= rules_.budget_ns ? Overrun::none
                            : units_ > usual_units() && rules_.may_extend ? Overrun::as_it_was_open
                                                                          : Overrun::for_pairs;
    events.match_ended({source_->id(), found.empty() ? nullptr : &found.front(), number, count,
                        source_->needs().setups > 0 ? units_ : 0, spent_ns_ / 1e9, !beside_others_.empty(),
                        overrun});
  }

 private:
  // Late enough to be held against short pairs.
  static constexpr std::size_t first_long_pair = 2 * layouts_per_block;
  // Without a budget from the user: for an open row that more time would help, and for one that could still
  // hide a large regression.
  static constexpr double extended_budget_ns = 6e9;
  static constexpr double longest_budget_ns = 60e9;
  static constexpr std::size_t longest_budget_pairs = 24;
  // What a match takes whose calls and setup are quick.
  static constexpr double quick_match_ns = 1.1e9;
  // Whatever the budget: each is kept in memory, and written into the results.
  static constexpr std::size_t most_units = 100'000;
  static constexpr double longest_advised_ns = 600e9;

  static bool awaits_verdict(const Comparison& row) {
    return row.verdict == Verdict::unresolved && row.basis.empty();
  }

  // Whether its processes differ by more than the slices within each, so that more pairs help and longer ones
  // do not. Brief ones would miss stalls, which are what makes the totals scatter.
  static bool processes_scatter(const Comparison& row) {
    constexpr double least_scatter = 0.005;
    std::vector<double> medians;
    std::vector<double> stalls;
    for (const PairReading& pair : row.pairs) {
      medians.push_back(pair.median_log_ratio);
      stalls.push_back(pair.total_log_ratio - pair.median_log_ratio);
    }
    const stats::Sample usual_stalls(stats::winsorized(stalls));
    const double scatter = std::sqrt(stats::Sample(medians).variance());
    return scatter >
           std::max({least_scatter, std::sqrt(usual_stalls.variance()), std::abs(usual_stalls.mean())});
  }

  // What the last review of its rows found.
  struct Outlook {
    bool lacks_pairs = true;
    bool long_pairs_disagree = false;
    bool is_open = true;
    bool is_slower = false;
    bool leans_slower = false;
    bool leans_far = false;  // further than the noise of one block mostly goes
    bool may_hide_much = false;
    bool brief_pairs_do = false;
    double effort = 1;
  };

  Looks looks() const { return {rules_.table_rows, rules_.min_pairs, source_->needs().setups}; }
  bool is_decided() const { return is_broken_ || settled_by_; }

  std::size_t usual_units() const { return looks().size_from(looks().last().fewest_for_same); }

  // No verdict comes before a long pair.
  PairLife life_of(std::size_t unit) const {
    const std::size_t long_unit = std::min(first_long_pair, looks().first_size() - 1);
    if (outlook_.long_pairs_disagree || unit == long_unit) return PairLife::long_lived;
    return outlook_.brief_pairs_do ? PairLife::brief : PairLife::usual;
  }

  double expected_ns(std::size_t units) const {
    if (units <= units_) return 0;
    double long_ones = 0;
    for (std::size_t unit = units_; unit < units; ++unit)
      long_ones += life_of(unit) == PairLife::long_lived ? 1 : 0;
    const double others = static_cast<double>(units - units_) - long_ones;
    return (long_ones == 0 ? 0 : long_ones * source_->expected_ns(PairLife::long_lived).value_or(0)) +
           others *
               source_->expected_ns(outlook_.brief_pairs_do ? PairLife::brief : PairLife::usual).value_or(0);
  }

  void start_again() {
    // The layouts that it has been through may be gone.
    if (source_->needs().shared_setup != 0)
      first_layout_ = (next_layout() + layouts_per_block - 1) / layouts_per_block * layouts_per_block;
    units_ = 0;
    charged_ns_ = 0;
    outlook_ = {};
    settled_by_.reset();
  }

  // How to go on is decided by the standard of an early look, so that the last one is not spent on it.
  void review() {
    const Standard standard = looks().early(units_);
    bool is_settled = looks().size_from(units_) == units_ && !rules_.has_fixed_count;
    Outlook outlook{.lacks_pairs = false, .is_open = false};
    for (const Comparison& row : source_->rows()) {
      if (row.pairs.empty()) continue;
      const Judgement found = judge(row, standard);
      const double change = std::expm1(found.in_row.estimate);
      const bool is_open = found.verdict == Verdict::unresolved;
      const bool is_early_for_same = found.verdict == Verdict::same &&
                                     units_ < source_->needs().pairs_for_same &&
                                     charged_ns_ < rules_.share_ns / 2;
      is_settled = is_settled && is_clear(found, row.threshold) && !is_early_for_same;
      outlook.lacks_pairs |= judge(row, looks().last()).lacks_pairs;
      outlook.long_pairs_disagree |= found.long_pairs_disagree;
      outlook.is_open |= is_open;
      outlook.is_slower |= found.verdict == Verdict::slower;
      outlook.leans_slower |= change > row.threshold;
      outlook.leans_far |= change > std::max(row.threshold, large_change(row.threshold) / 2);
      outlook.may_hide_much |= is_open && std::expm1(found.in_row.high) > large_change(row.threshold);
      if (is_open) outlook.effort = std::max(outlook.effort, effort_to_settle(found, row.threshold));
      if (!row.metric.empty() || units_ < layouts_per_block) continue;
      // Once a long pair has seen no stall, the pairs that `same` still lacks only look for odd processes.
      const bool lacks_only_processes =
          units_ > first_long_pair && units_ < usual_units() && std::abs(change) < row.threshold / 4;
      outlook.brief_pairs_do = lacks_only_processes || processes_scatter(row);
    }
    outlook_ = outlook;
    if (is_settled) settled_by_ = standard;
  }

  double needed_ns(const Comparison& row, const Judgement& judgement) const {
    if (judgement.lacks_pairs) return std::max(spent_ns_ + ns_to_next_look(), 1e9 * task().nominal);
    return effort_to_settle(judgement, row.threshold) * charged_ns_;
  }

  std::string advice_on(const Comparison& row, const Judgement& judgement) const {
    const double ns = needed_ns(row, judgement);
    if (judgement.lacks_pairs) {
      const std::string had = fmt::format("{} pair{}", row.pairs.size(), row.pairs.size() == 1 ? "" : "s");
      if (!ran_out_of_total_) return fmt::format("{} are too few to judge", had);
      return fmt::format("too little time: --total-budget ran out after {}; it needs {} {}", had,
                         first_plan_ns_ == 0 ? "at least" : "about",
                         duration_text((first_plan_ns_ == 0 ? std::max(spent_ns_, 0.1e9) : ns) / 1e9));
    }
    if (!(ns < (is_unchecked(row) ? unlimited : longest_advised_ns)))
      return leaning(row) + "; it is too noisy, or too near the threshold, for more time to settle it";
    const std::string remedy =
        rules_.has_fixed_count
            ? fmt::format("-i {:.0f}", std::ceil(ns / charged_ns_ * static_cast<double>(units_)))
        : ran_out_of_total_
            ? fmt::format("{} more of --total-budget", duration_text((ns - charged_ns_) / 1e9))
            : fmt::format("--budget {:.0f}s", std::ceil(ns / 1e9));
    return fmt::format("{}; {} would probably settle it", leaning(row), remedy);
  }

  std::unique_ptr<PairSource> source_;
  const ComparisonRules& rules_;

  std::size_t first_layout_ = 0;
  std::size_t units_ = 0;  // pairs, or with --setups, setups
  Outlook outlook_;
  std::optional<Standard> settled_by_;
  bool is_broken_ = false;

  bool met_other_jobs_ = false;
  std::vector<Comparison> beside_others_;  // what it now has to confirm

  double spent_ns_ = 0;
  double charged_ns_ = 0;  // to its budget, since it last started
  double first_plan_ns_ = 0;
  bool has_ended_ = false;
  bool ran_out_of_total_ = false;
};

}  // namespace benchrun::runner
