#pragma once

#include "formats/read/json_input.hpp"
#include "model/comparison.hpp"
#include "model/result.hpp"

// From JSON back to the model. Unknown keys are ignored, so that later versions can add some.
namespace benchrun::runner {

void check_format_version(const Field& version);

RunId read_run_id(const Field& field);
CacheFacts read_cache(const Field& field, const char* cpus_key);
Warning read_warning(const Field& field);
Criteria read_criteria(const Field& field);
AppliedLimit read_applied_limit(const Field& field);
PluginFacts read_plugin_facts(const Field& field);
std::shared_ptr<const InvocationFacts> read_invocation_facts(const Field& field);  // null if there are none

Result read_entry(const Field& entry);
ComparisonDocument read_comparison_report(const Field& root);
std::shared_ptr<const Explanation> read_explanation(const Field& row);  // null if it has none

// Google Benchmark's JSON, under the identities that the same source has in benchrun.
std::vector<Result> read_gbench(const Field& root);

inline std::array<double, 2> read_interval(const Field& field) {
  const auto [low, high] = field.pair();
  return {low.real(), high.real()};
}

std::optional<Bisection> read_bisection(const Field& root);
std::optional<History> read_history(const Field& field);

}  // namespace benchrun::runner
