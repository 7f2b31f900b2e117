#pragma once

#include <vector>

#include "model/run.hpp"
#include "options/options.hpp"
#include "plan/selection.hpp"

// Every function here throws InputError for a plan that cannot be run.
namespace benchrun::runner {

// Refuses a -p, --scope or -tg that none of the selected benchmarks has a use for.
void check_overrides(const std::vector<Listed>& selected, const Options& options);

// One run for each selected benchmark, mode, thread count and combination of parameters, in the order of the
// table. `all` is where -wmb finds its benchmarks; `cpus` is what "max" threads means.
std::vector<Run> make_runs(const std::vector<Listed>& selected, const std::vector<Listed>& all,
                           const Options& options, int cpus);

// The paths of a run's mixed warmup: its suite's benchmarks, with its parameter values where they share them.
std::vector<TrialSpec> mixed_paths_of(const Run& run);

// Whether the item at `position` of `total` belongs to the shard. Items are dealt like cards.
bool in_shard(const std::optional<Shard>& shard, std::size_t position, std::size_t total);

}  // namespace benchrun::runner
