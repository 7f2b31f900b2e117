#pragma once

#include "model/comparison.hpp"
#include "model/measurement.hpp"
#include "model/run.hpp"

// From the slices of one pair of forks to the log ratios that the pair contributes.
namespace benchrun::runner {

// A fork's measurement as if all its slices had been one iteration.
ForkMeasurement with_slices_joined(const ForkMeasurement& fork);

struct LabelledReading {
  std::string unit;
  Better better = Better::lower;
  PairReading reading;
};

class SlicedPair {
 public:
  // Slices after the first `short_slices` are long. `on_one_cpu` says that only other work can have taken the
  // CPU from the forks.
  SlicedPair(const Run& base, const Run& candidate, const std::array<ForkMeasurement, 2>& forks,
             bool base_went_first, std::size_t short_slices = std::numeric_limits<std::size_t>::max(),
             bool on_one_cpu = false);

  // `label` is empty for the score, or names a member or a secondary metric. Nothing if a side lacks it.
  std::optional<LabelledReading> read(const std::string& label) const;

  bool is_long() const { return !long_[1].slices.windows.empty(); }
  const ForkMeasurement& long_part_of_new_side() const { return long_[1].joined; }
  // How long each fork ran at least, warmup included.
  double shorter_life_ns() const { return shorter_life_ns_; }

  struct Part {
    const Run* run = nullptr;
    ForkMeasurement slices;
    ForkMeasurement joined;
  };

 private:
  std::array<Part, 2> short_;
  std::array<Part, 2> long_;
  bool base_went_first_;
  double shorter_life_ns_ = std::numeric_limits<double>::infinity();
};

}  // namespace benchrun::runner
