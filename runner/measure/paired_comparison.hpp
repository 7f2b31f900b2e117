#pragma once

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
  PairedComparison(std::unique_ptr<PairSource> source, const ComparisonRules& rules);

  // Returns false if a pilot was given up. `now_ns` is the clock that budgets are spent by.
  bool run_pair(SharedCpu& cpu, double patience_ns, const std::function<double()>& now_ns);
  bool wants_more() const;
  // Whether the next pair belongs to the block of the last. What a layout costs depends on the moment, so
  // they even out best in a row.
  bool is_within_block() const { return !is_decided() && units_ % layouts_per_block != 0; }
  bool owes_pairs() const;
  void end(bool for_total_budget);

  void note_other_jobs() { met_other_jobs_ = true; }
  // If it looks slower beside other jobs, starts it again alone and returns true.
  bool start_confirmation_if_due(bool at_end);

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
  double ns_to_next_look() const;
  Task task() const;

  std::vector<Comparison> rows() const;
  Result new_result() const { return source_->new_result(outlook_.long_pairs_disagree); }
  // What it would need beyond the time that it has had, if one of its rows was not checked; otherwise 0.
  double missing_ns() const;
  void report_end(Events& events, std::size_t number, std::size_t count) const;

 private:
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
  std::size_t usual_units() const;
  PairLife life_of(std::size_t unit) const;
  double expected_ns(std::size_t units) const;
  void start_again();
  void review();
  double needed_ns(const Comparison& row, const Judgement& judgement) const;
  std::string advice_on(const Comparison& row, const Judgement& judgement) const;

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
