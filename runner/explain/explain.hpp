#pragma once

#include "console/console.hpp"
#include "measure/host.hpp"
#include "plan/comparison_plan.hpp"
#include "reach/source_files.hpp"

namespace benchrun::runner::explain {

struct ExplainRequest {
  std::size_t most_runs = 0;
  double budget_ns = 0;  // for all of them; may be infinite
  std::array<SourceFolders, 2> sources;
};

// The `slower` and `faster` rows, in the order in which they are explained.
std::vector<std::size_t> explaining_order(const std::vector<Comparison>& rows);

// Gives each of those rows an explanation, or the reason why it has none, and changes nothing else. A failure
// or a signal only ends it early.
void explain_rows(Host& host, const std::vector<Match>& matches, const ExplainRequest& request, Log& log,
                  ComparisonDocument& document);
void explain_rows(Host& host, const CommandChoices& choices, const std::vector<CommandPair>& commands,
                  const ExplainRequest& request, Log& log, ComparisonDocument& document);

// Compares the allocations of each row that was measured, in forks of their own, and changes no verdict. Once
// `budget_ns` is spent on first looks, the other rows get a note instead. Throws Interrupted.
void compare_memory(Host& host, const std::vector<Match>& matches,
                    const std::array<SourceFolders, 2>& sources, double budget_ns,
                    ComparisonDocument& document);

}  // namespace benchrun::runner::explain
