#pragma once

#include "measure/instruction_counter.hpp"
#include "plan/comparison_plan.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {

// What -prof icount adds to a run or a comparison, once the scores are in. Without it, nothing.
class CountedRows {
 public:
  explicit CountedRows(Host& host) : host_(host) {
    const auto found = std::ranges::find_if(host.profilers, &Profiler::counts_instructions);
    if (found != host.profilers.end()) profiler_ = found->get();
  }

  // Both leave out what has no score. They throw Interrupted; what has finished is kept.
  void count_runs(const std::vector<Run>& runs, const RunDocument& results, Events& events,
                  const std::function<void()>& after_row) {
    std::set<std::string> wanted;
    for (const Result& result : results) {
      const std::string key = key_of(result.id);
      if (profiler_ != nullptr && !result.failure && !result.skip_reason && !counts_.contains(key))
        wanted.insert(key);
    }
    if (!wanted.empty()) events.stage_begins(Stage::counting);
    for (const Run& run : runs) {
      if (!wanted.contains(key_of(run.trial.id))) continue;
      const InstructionCount count = count_instructions(host_, run);
      counts_[key_of(run.trial.id)] = count;
      events.counted(run.trial.id, {outcome_of(count)});
      after_row();
    }
    has_ended_ = true;
  }

  // For limits, and for rows if `metrics` asks for them.
  void count_matches(const ComparisonPlan& plan, const std::vector<Comparison>& rows,
                     const std::vector<std::string>& metrics, bool has_limits, Events& events,
                     const std::function<void()>& after_row) {
    if (profiler_ == nullptr) return;
    const bool has_rows = std::find(metrics.begin(), metrics.end(), icount_label) != metrics.end();
    if (!has_rows && !has_limits) return events.stage_begins(Stage::counting_for_nothing);
    std::set<std::string> broken;
    for (const Comparison& row : rows) {
      if (row.verdict == Verdict::failed || row.verdict == Verdict::skipped) broken.insert(key_of(row.id));
    }
    events.stage_begins(Stage::counting);
    for (const Match& match : plan.matches) {
      const RunId& id = match.candidate.trial.id;
      if (has_rows && !broken.contains(key_of(id))) {
        const std::array counts = count_sides(host_, match.base, match.candidate);
        rows_.push_back(row_of(match, counts, table_alpha / static_cast<double>(plan.table_rows)));
        counts_[key_of(id)] = counts[1];
        events.counted(id, {outcome_of(counts[0]), outcome_of(counts[1])});
      } else if (has_limits) {
        const InstructionCount count = count_instructions(host_, match.candidate);
        counts_[key_of(id)] = count;
        events.counted(id, {outcome_of(count)});
      }
      after_row();
    }
  }

  RunDocument with_counts(RunDocument results) const {
    if (profiler_ == nullptr) return results;
    const std::size_t top = std::stoul(option_of(profiler_->choice(), "top"));
    for (Result& result : results) {
      if (const auto count = counts_.find(key_of(result.id)); count != counts_.end())
        add_to_result(count->second, result, top);
      if (!has_ended_ && !has_warning(result.warnings, warning_id::unfinished))
        result.warnings.push_back(unfinished_warning());
    }
    return results;
  }

  void add_rows(std::vector<Comparison>& rows) const { rows.insert(rows.end(), rows_.begin(), rows_.end()); }

  // Whether this label of --metric is its to serve.
  bool gives(const std::string& metric) const { return profiler_ != nullptr && metric == icount_label; }

 private:
  static std::string outcome_of(const InstructionCount& count) {
    return count.failure.empty() ? count_text(count.per_operation) : "";
  }

  static Comparison row_of(const Match& match, const std::array<InstructionCount, 2>& counts, double alpha) {
    Comparison row{.id = match.candidate.trial.id,
                   .metric = icount_label,
                   .unit = icount_unit,
                   .base_score = counts[0].per_operation,
                   .new_score = counts[1].per_operation,
                   .threshold = match.candidate.trial.settings.threshold};
    if (match.base.trial.id != row.id) row.base_id = match.base.trial.id;
    if (mark_unmeasured(row, outcome_as_result(counts[0]), outcome_as_result(counts[1]))) return row;
    judge_counts(row, counts[0].forks, counts[1].forks, alpha);
    for (const std::size_t side : {0, 1}) add_side_warnings(row, side_names[side], counts[side].warnings);
    return row;
  }

  Host& host_;
  const Profiler* profiler_ = nullptr;  // the one that asks for counts
  bool has_ended_ = false;
  std::map<std::string, InstructionCount> counts_;  // by the key of the run
  std::vector<Comparison> rows_;
};

}  // namespace benchrun::runner
