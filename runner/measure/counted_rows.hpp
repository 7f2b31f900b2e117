#pragma once

#include "measure/instruction_counter.hpp"
#include "plan/comparison_plan.hpp"

namespace benchrun::runner {

// What -prof icount adds to a run or a comparison, once the scores are in. Without it, nothing.
class CountedRows {
 public:
  explicit CountedRows(Host& host);

  // Both leave out what has no score. They throw Interrupted; what has finished is kept.
  void count_runs(const std::vector<Run>& runs, const RunDocument& results, Events& events,
                  const std::function<void()>& after_row);
  // For limits, and for rows if `metrics` asks for them.
  void count_matches(const ComparisonPlan& plan, const std::vector<Comparison>& rows,
                     const std::vector<std::string>& metrics, bool has_limits, Events& events,
                     const std::function<void()>& after_row);

  RunDocument with_counts(RunDocument results) const;
  void add_rows(std::vector<Comparison>& rows) const;
  // Whether this label of --metric is its to serve.
  bool gives(const std::string& metric) const { return profiler_ != nullptr && metric == icount_label; }

 private:
  Host& host_;
  const Profiler* profiler_ = nullptr;  // the one that asks for counts
  bool has_ended_ = false;
  std::map<std::string, InstructionCount> counts_;  // by the key of the run
  std::vector<Comparison> rows_;
};

}  // namespace benchrun::runner
