#pragma once

#include "measure/comparison_scheduler.hpp"
#include "measure/counted_rows.hpp"
#include "measure/fork_pairs.hpp"
#include "measure/layout_files.hpp"
#include "measure/run_executor.hpp"
#include "measure/watching.hpp"

namespace benchrun::runner {

// The whole comparison of two builds: the matches in pairs, then what pairs cannot measure.
class BuildComparison {
 public:
  // Lists both sides and plans. Throws InputError.
  BuildComparison(Host& host, const CompareRequest& request, std::vector<Limit> limits);

  // Calls `after_fork` whenever there is more to save. Throws Interrupted, or InputError if a fork cannot be
  // started; what has finished is kept.
  void measure(Events& events, const std::function<void()>& after_fork);

  // What has been found so far.
  ComparisonDocument document() const;
  const std::vector<Match>& matches() const { return plan_.matches; }

 private:
  std::unique_ptr<ForkPairs> pairs_of(const Match& match);
  void watch(Events& events);
  void measure_unpaired(Events& events, const std::function<void()>& after_fork);
  void look_for_metrics_in_other_rows();

  Host& host_;
  const CompareRequest& request_;
  std::vector<Limit> limits_;
  ComparisonPlan plan_;
  std::vector<Match> unaffected_;
  ComparisonDocument outline_;  // all but the rows that are measured
  std::optional<LayoutFiles> layouts_;
  std::optional<PairTools> tools_;
  std::optional<ComparisonScheduler> scheduler_;
  std::optional<SharedOriginals> originals_;
  std::vector<Run> unpaired_runs_;  // those that were added, then those whose limits no pair checks
  std::optional<RunExecutor> unpaired_;
  CountedRows counted_{host_};
  bool finished_ = false;
};

}  // namespace benchrun::runner
