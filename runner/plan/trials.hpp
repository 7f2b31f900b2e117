#pragma once

#include <vector>

#include "model/run.hpp"
#include "options/requests.hpp"

namespace benchrun::runner {

inline constexpr TimeSpan default_timeout{600'000'000'000, TimeUnit::min};

// What a run's forks are for: a run of its own, or one side of a comparison.
enum class ForkUse { alone, paired };

// A benchmark's trials for each of its modes and thread counts, without parameters. The command line wins
// over the benchmark, and the benchmark over the defaults. `cpus` is what "max" threads means.
std::vector<TrialSpec> trials_of(const BenchmarkInfo& benchmark, const TrialChoices& choices, int cpus,
                                 ForkUse use);

// How long one fork's iterations should take; single shots count for nothing.
double nominal_warmup_ns(const TrialSpec& trial);
double nominal_fork_ns(const TrialSpec& trial);

}  // namespace benchrun::runner
