#pragma once

#include "model/measurement.hpp"
#include "model/run.hpp"

namespace benchrun::runner {

// What warnings need to know about a run's measurement windows, beyond their scores.
struct WarningInputs {
  struct Member {
    std::vector<float> call_ns;  // for each window, on its fastest thread
    double timed_ns = 0;
    double spans = 0;
  };

  std::vector<Member> members;
  std::vector<float> baseline_ns;  // for each window that has one
  std::vector<float> lost_shares;  // of each window's time, taken from threads that wanted to run
  double clock_ns = 0;
  double calls = 0;
  double param_lookups = 0;
  double declared_amount = 0;    // bytes or items per call
  std::vector<Detours> detours;  // of the first few forks that had any

  void add_fork(const Run& run, const ForkMeasurement& fork);
};

// What the whole invocation knows about its surroundings.
struct HostConditions {
  int cpus = 1;  // that forks may use
  std::optional<double> cpu_quota;
  bool rival_seen = false;
};

void warn_of_crowding(std::vector<Warning>& warnings, int threads, const HostConditions& conditions);

// Warnings about how a run was built, set up or timed. They apply to a side of a comparison too.
std::vector<Warning> setup_warnings(const Run& run, const WarningInputs& inputs,
                                    const HostConditions& conditions);

// Warnings about how a run's scores behaved.
std::vector<Warning> steadiness_warnings(const Result& result, const WarningInputs& inputs,
                                         const HostConditions& conditions);

// Marks results whose score ignores a size parameter. `inputs` is parallel to `results`.
void warn_of_flat_sizes(std::span<Result> results, std::span<const WarningInputs* const> inputs);

}  // namespace benchrun::runner
