#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "exec/command_runner.hpp"
#include "measure/layout_files.hpp"
#include "measure/pair_source.hpp"
#include "measure/watching.hpp"

namespace benchrun::runner {

// The row of the score (for an empty label) or of a metric, with a pair for each run of both. None if a side
// lacks the metric.
std::optional<Comparison> row_of_runs(const Result& base, const Result& candidate, const std::string& label,
                                      double threshold);

// Where both commands only compute, on one CPU, this takes the time for which other work had that CPU out of
// the ratios of the score's row.
void leave_out_other_work(Comparison& row, const CommandRecord& base, const CommandRecord& candidate);

// Where the commands of one comparison are watched, and what that has found.
struct CommandWatch {
  reach::Reach reach;
  Events& events;
  std::size_t unwatched = 0;
};

// The pairs of two commands: one run of each.
class CommandPairs final : public PairSource {
 public:
  CommandPairs(const CommandPair& commands, CommandRunner& runner, LayoutFiles& layouts,
               const CompareRequest& request, std::size_t runs_without_base, CommandWatch* watch = nullptr);

  const RunId& id() const override { return sides_[1].command->id; }
  PairNeeds needs() const override;
  std::optional<double> expected_ns(PairLife) const override { return pair_ns_; }
  PairEnd run_pair(const PairOrder& order, SharedCpu& cpu) override;
  void drop_pairs() override;
  void end() override;
  std::vector<Comparison> rows() const override;
  Doubt doubt() const override;
  void add_remarks(Comparison& row) const override;
  Result new_result(bool) const override;

 private:
  std::array<CommandRecord*, 2> group() { return {&sides_[0], &sides_[1]}; }
  void begin();
  void find_if_affected();
  bool works_otherwise_as_linked(const CommandRecord& side);
  bool measure_in(std::size_t layout);
  std::array<Result, 2> results() const;
  std::optional<Comparison> row_of_counts() const;

  std::array<CommandRecord, 2> sides_;
  CommandRunner& runner_;
  LayoutFiles& layouts_;
  LayoutFiles::Builds builds_;  // as the warmup has shown them
  std::optional<RowPlacing> placing_;
  std::vector<std::size_t> layouts_met_;  // by each pair, if its code moved
  const CompareRequest& request_;
  std::size_t runs_without_base_;  // that the new side gets if the base fails
  CommandWatch* watch_;            // null where all are measured
  bool is_unaffected_ = false;
  double threshold_;
  std::optional<double> pair_ns_;  // once the warmup is done
};

}  // namespace benchrun::runner
