#pragma once

#include "model/catalog.hpp"
#include "model/settings.hpp"

namespace benchrun::runner {

// All that a worker needs to know to run one benchmark once.
struct TrialSpec {
  RunId id;
  Settings settings;
  std::vector<int> distribution;  // threads of each member in one group
};

enum class WarmupMode { indi, bulk, bulk_indi, mixed };

using ScopeOverrides = std::vector<std::pair<std::string, Scope>>;

struct Run {
  TrialSpec trial;
  std::shared_ptr<const Catalog> catalog;
  const BenchmarkInfo* benchmark = nullptr;                  // in `catalog`
  std::shared_ptr<const std::vector<TrialSpec>> warm_first;  // warmups that each fork does before its own
  bool mixed_warmup = false;
  std::size_t position = 0;    // among the runs of all shards
  std::optional<Ratio> ratio;  // what it is held against, still without figures
};

}  // namespace benchrun::runner
