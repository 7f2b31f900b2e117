#pragma once

#include "measure/host.hpp"
#include "model/comparison.hpp"
#include "plan/comparison_plan.hpp"

namespace benchrun::runner::explain {

// Compares the allocations of each row that was measured, in forks of their own, and changes no verdict. Once
// `budget_ns` is spent on first looks, the other rows get a note instead. Throws Interrupted.
void compare_memory(Host& host, const std::vector<Match>& matches,
                    const std::array<SourceFolders, 2>& sources, double budget_ns,
                    ComparisonDocument& document);

}  // namespace benchrun::runner::explain
