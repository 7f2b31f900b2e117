#pragma once

#include <vector>

#include "model/run.hpp"
#include "options/options.hpp"

namespace benchrun::runner {

inline constexpr TimeSpan default_timeout{600'000'000'000, TimeUnit::min};

// A benchmark's trials for each of its modes and thread counts, without parameters. The command line wins
// over the benchmark, and the benchmark over the defaults. `cpus` is what "max" threads means.
std::vector<TrialSpec> trials_of(const BenchmarkInfo& benchmark, const Options& options, int cpus);

// How long one fork's iterations should take; single shots count for nothing.
double nominal_warmup_ns(const TrialSpec& trial);
double nominal_fork_ns(const TrialSpec& trial);

}  // namespace benchrun::runner
