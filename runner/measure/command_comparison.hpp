#pragma once

#include "exec/command_runner.hpp"
#include "measure/comparison_scheduler.hpp"
#include "measure/layout_files.hpp"
#include "measure/watching.hpp"
#include "model/result.hpp"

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
  CommandWatch(const std::string& scratch, const ComparisonChoices& choices, Events& its_events)
      : reach(scratch, {choices.base.sources, choices.candidate.sources}), events(its_events) {}

  reach::Reach reach;
  Events& events;
  std::size_t unwatched = 0;
};

// The whole comparison of commands.
class CommandComparison {
 public:
  // Plans. Throws InputError.
  CommandComparison(Host& host, const CompareRequest& request, std::vector<Limit> limits,
                    const std::array<CommandTree, 2>& trees = {});

  // Calls `after_pair` whenever there is more to save. Throws Interrupted and InputError; what has finished
  // is kept.
  void measure(Events& events, const std::function<void()>& after_pair);

  ComparisonDocument document() const;

 private:
  Host& host_;
  const CompareRequest& request_;
  std::vector<CommandPair> planned_;  // of all shards
  ComparisonChoices choices_;
  std::vector<Limit> limits_;
  std::vector<const CommandPair*> own_;
  std::size_t table_rows_ = 0;
  std::optional<CommandRunner> runner_;
  std::optional<LayoutFiles> layouts_;
  std::unique_ptr<CommandWatch> watch_;
  std::optional<ComparisonScheduler> scheduler_;
  bool finished_ = false;
};

}  // namespace benchrun::runner
