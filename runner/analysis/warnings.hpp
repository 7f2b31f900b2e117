#pragma once

#include <span>
#include <vector>

#include "analysis/evidence.hpp"
#include "model/result.hpp"

namespace benchrun::runner {

// What the whole invocation knows about its surroundings.
struct Circumstances {
  int cpus = 1;  // that forks may use
  std::optional<double> cpu_quota;
  bool rival_seen = false;
};

// Warnings about how a run was built, set up or timed. They apply to a side of a comparison too.
std::vector<Warning> setup_warnings(const Run& run, const Evidence& evidence,
                                    const Circumstances& circumstances);

// Warnings about how a run's scores behaved.
std::vector<Warning> steadiness_warnings(const Result& result, const Evidence& evidence,
                                         const Circumstances& circumstances);

// Marks results whose score ignores a size parameter. `evidence` is parallel to `results`.
void warn_of_flat_sizes(std::span<Result> results, std::span<const Evidence* const> evidence);

}  // namespace benchrun::runner
