#pragma once

#include "measure/command_pairs.hpp"
#include "measure/comparison_scheduler.hpp"

namespace benchrun::runner {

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
  // As they were run.
  std::vector<CommandPair> commands() const;

 private:
  void narrow_to_patterns(Events& events);

  Host& host_;
  const CompareRequest& request_;
  std::vector<CommandPair> planned_;  // of all shards
  ComparisonChoices choices_;
  std::vector<Limit> limits_;
  std::vector<CommandPair*> own_;
  std::vector<bool> named_;  // for each of `planned_`: whether all its figures are wanted
  std::vector<std::string> figure_patterns_;
  std::size_t table_rows_ = 0;
  std::optional<CommandRunner> runner_;
  std::optional<LayoutFiles> layouts_;
  std::unique_ptr<CommandWatch> watch_;
  std::optional<ComparisonScheduler> scheduler_;
  bool finished_ = false;
};

}  // namespace benchrun::runner
