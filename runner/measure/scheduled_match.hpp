#pragma once

#include <memory>
#include <string>
#include <vector>

#include "measure/paired_comparison.hpp"
#include "measure/time_left.hpp"

namespace benchrun::runner {

// The time for one match.
struct MatchBudget {
  double usual_ns;
  double extended_ns;  // for one that has few pairs, or leans to a change
  double share_ns;     // that it can expect, with the total budget in mind
  bool is_cut_by_total;
};

// A match as the scheduler sees it: what it still needs, and what it went without.
class ScheduledMatch {
 public:
  ScheduledMatch(const Match& match, ComparisonContext& context, const MatchBudget& budget);

  void run_pair(SharedCpu& cpu);
  void note_other_jobs() { met_other_jobs_ = true; }
  // If it is `slower` and ran beside other jobs, starts it again alone and returns true.
  bool start_confirmation_if_due(bool at_end);
  // Whether its own budget has room for another pair.
  bool has_time();
  void end(bool for_total_budget);

  const PairedComparison& comparison() const { return *comparison_; }
  bool is_confirming() const { return beside_others_ != nullptr; }
  bool runs_alone() const { return is_confirming() || comparison_->needs_machine(); }
  // The match with the least of this has the next turn.
  double weighted_time_ns() const;
  double next_pair_ns() const;
  MatchTime time() const;

  std::vector<Comparison> rows() const;
  Result new_result() const { return deciding().new_result(); }
  // For the log, once it has ended.
  std::string outcome() const;

 private:
  const PairedComparison& deciding() const;
  void review();
  double plan_ns() const;
  void note_little_time(Comparison& row) const;

  const Match& match_;
  ComparisonContext& context_;
  const MatchBudget& budget_;
  std::unique_ptr<PairedComparison> comparison_;
  std::unique_ptr<PairedComparison> beside_others_;  // what `comparison_` has to confirm
  bool met_other_jobs_ = false;
  bool is_extended_ = false;
  bool ran_out_of_total_ = false;

  std::size_t next_review_ = layouts_per_block;
  bool leans_to_change_ = false;
  bool looks_slower_ = false;
  MatchTime time_;
};

}  // namespace benchrun::runner
