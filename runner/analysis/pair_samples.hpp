#pragma once

#include <vector>

#include "model/comparison.hpp"
#include "stats/blocks.hpp"

// What the pairs of one row show, before it is judged.
namespace benchrun::runner {

// Whether long-lived pairs bear out the short ones' medians, or at least a stall that their totals show. One
// that does neither may be an accident.
enum class LongPairs { agree, agree_with_totals, in_doubt, disagree };

// Worked out once for each look.
struct PairSamples {
  explicit PairSamples(const Comparison& row);

  bool long_pairs_must_lead() const {
    return long_pairs_say == LongPairs::in_doubt || long_pairs_say == LongPairs::disagree;
  }
  // Whether pairs differ so much that more of them help, and longer ones do not.
  bool scatter() const;
  // Whether neither medians, totals nor long pairs give any hint of a change.
  bool lie_well_within(double threshold) const;

  stats::BlockedSample medians;
  stats::BlockedSample totals;
  // The log ratios of the pairs in which one process ran at quite another speed than its side usually does.
  std::vector<double> far_off;
  LongPairs long_pairs_say;
};

// One log ratio of every pair that has it. Pairs that share a layout or a setup are one group.
stats::BlockedSample sample_of(const Comparison& row, double PairReading::*ratio);

std::size_t long_pairs_of(const Comparison& row);

}  // namespace benchrun::runner
