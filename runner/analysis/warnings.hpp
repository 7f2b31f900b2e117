#pragma once

#include <span>
#include <vector>

#include "analysis/warning_inputs.hpp"
#include "model/result.hpp"

namespace benchrun::runner {

// What the whole invocation knows about its surroundings.
struct HostConditions {
  int cpus = 1;  // that forks may use
  std::optional<double> cpu_quota;
  bool rival_seen = false;
};

// Warnings about how a run was built, set up or timed. They apply to a side of a comparison too.
std::vector<Warning> setup_warnings(const Run& run, const WarningInputs& inputs,
                                    const HostConditions& conditions);

// Warnings about how a run's scores behaved.
std::vector<Warning> steadiness_warnings(const Result& result, const WarningInputs& inputs,
                                         const HostConditions& conditions);

// Marks results whose score ignores a size parameter. `inputs` is parallel to `results`.
void warn_of_flat_sizes(std::span<Result> results, std::span<const WarningInputs* const> inputs);

}  // namespace benchrun::runner
