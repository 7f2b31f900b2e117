#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/comparison.hpp"
#include "model/measurement.hpp"
#include "model/run.hpp"

// From the slices of one pair of forks to the two log ratios that the pair contributes.
namespace benchrun::runner {

// A fork's measurement as if all its slices had been one iteration.
ForkMeasurement with_slices_joined(const ForkMeasurement& fork);

struct SlicedFork {
  const Run& run;
  const ForkMeasurement& slices;
  const ForkMeasurement& joined;
};

struct LabelledReading {
  std::string unit;
  PairReading reading;
};

// `label` is empty for the score, or names a member or a secondary metric. Nothing if a side lacks it.
std::optional<LabelledReading> read_pair(const SlicedFork& base, const SlicedFork& candidate,
                                         bool base_went_first, const std::string& label);

}  // namespace benchrun::runner
