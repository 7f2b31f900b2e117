#pragma once

#include "plan/plan.hpp"

namespace benchrun::runner {

struct Pairing {
  std::vector<std::pair<std::size_t, std::size_t>> matches;  // base and new, in the order of the new side
  std::vector<std::size_t> added;                            // on the new side
  std::vector<RunId> removed;
};

// Applies the selection and the options of each side, and pairs what is left: by identity, or as --base,
// --new and their -param forms ask. Throws InputError if that is ambiguous, or a part of it selects nothing.
Pairing pair_runs(const std::vector<RunId>& base, const std::vector<RunId>& candidate,
                  const Selection& selection, const ComparisonChoices& sides);

// Two runs to hold against each other.
struct Match {
  Run base;
  Run candidate;
};

struct ComparisonPlan {
  std::vector<Match> matches;        // of this shard
  std::vector<Match> other_matches;  // of the other shards
  std::vector<Run> added;            // the first shard has these, and the removed
  std::vector<RunId> removed;
  std::vector<Run> candidates;  // matched or added, in all shards
  std::size_t table_rows = 0;   // of all shards, which share one error rate
  SelectionFacts selection;
};

// Throws InputError.
ComparisonPlan plan_comparison(const std::vector<Listed>& base, const std::vector<Listed>& candidate,
                               const CompareRequest& request, int cpus);

// The rows that a match gives: "" for the score, then each member of a group, and each --metric.
std::vector<std::string> row_labels(const Run& candidate, const std::vector<std::string>& metrics);

// One side of a comparison as a short run of its own.
Run unpaired(Run run);

}  // namespace benchrun::runner
