#pragma once

#include "model/run.hpp"
#include "options/requests.hpp"

namespace benchrun::runner {

// A shell command that runs one fork again, with the same settings and seed.
std::string replay_command(const Run& run, const TrialChoices& trials, const ForkChoices& forks,
                           std::uint64_t fork_seed);

}  // namespace benchrun::runner
