#pragma once

#include <vector>

#include "model/comparison.hpp"
#include "stats/blocks.hpp"

// What the pairs of one row show, before it is judged.
namespace benchrun::runner {

// One log ratio of every pair that has it, grouped by layout.
stats::BlockedSample sample_of(const Comparison& row, double PairReading::*ratio);

// The log ratios of the pairs in which one process ran at quite another speed than its side usually does.
std::vector<double> far_off_pairs(const Comparison& row);

// Whether pairs differ so much that more of them help, and longer ones do not.
bool pairs_scatter(const Comparison& row);

std::size_t long_pairs_of(const Comparison& row);

// Whether long-lived pairs bear out the short ones' medians, or at least a stall that their totals show. One
// that does neither may be an accident.
enum class LongPairs { agree, agree_with_totals, in_doubt, disagree };
inline bool must_lead(LongPairs say) { return say == LongPairs::in_doubt || say == LongPairs::disagree; }
LongPairs what_long_pairs_say(const Comparison& row);

}  // namespace benchrun::runner
