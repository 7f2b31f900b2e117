#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "measure/command_pairs.hpp"
#include "measure/comparison_scheduler.hpp"
#include "measure/layout_files.hpp"
#include "model/limit.hpp"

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
