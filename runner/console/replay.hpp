#pragma once

#include <cstdint>
#include <string>

#include "console/log.hpp"
#include "model/measurement.hpp"
#include "model/run.hpp"
#include "options/requests.hpp"

namespace benchrun::runner {

// A shell command that runs one fork again, with the same settings and seed.
std::string replay_command(const Run& run, const TrialChoices& trials, const ForkChoices& forks,
                           std::uint64_t fork_seed);

// The end of what a failed fork printed, and how to run it again.
void log_failure_details(Log& log, const ForkMeasurement& fork, const std::string& replay);

}  // namespace benchrun::runner
