#pragma once

#include "commands/gate.hpp"
#include "commands/outputs.hpp"
#include "plan/pairing.hpp"

// The two forms of `benchrun compare`, and what they share.
namespace benchrun::runner {

int compare_plugins(const Options& options);
int compare_files(const Options& options);

// Keeps this shard's matches. The first shard reports what was added and removed.
void keep_own_shard(Pairing& pairing, const Options& options);

// Writes the report, and returns the exit status.
int conclude_comparison(ComparisonDocument& report, std::span<Result> new_side, const Options& options,
                        const Gate& gate, const Outputs& outputs, Log& log);

}  // namespace benchrun::runner
