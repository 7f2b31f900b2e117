#pragma once

#include <cstdint>
#include <vector>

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

}  // namespace benchrun::runner
