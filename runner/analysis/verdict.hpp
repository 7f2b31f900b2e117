#pragma once

#include <cstddef>

#include "analysis/pair_samples.hpp"
#include "model/comparison.hpp"
#include "stats/interval.hpp"

namespace benchrun::runner {

// The chance that any interval in a whole table misses the truth.
inline constexpr double table_alpha = 0.01;

// The logarithm of a time or another cost, kept finite for zero and infinity.
double log_cost(double cost);

// Each sets a row's verdict, change, interval, basis and scores, from its short slices or its long ones.
// `alpha` is this look's share of the error rate. Returns whether the verdict is so clear that more pairs
// would be wasted.
bool judge_short_pairs(Comparison& row, const PairSamples& samples, double alpha);
bool judge_long_pairs(Comparison& row, const PairSamples& samples, double alpha);

// The same from one interval for the log ratio.
void judge_interval(Comparison& row, const stats::Interval& interval);

// Whether the row is about time or speed, and not about a count.
bool is_timed(const Comparison& row);

// How many times more data would probably settle an unresolved row.
double effort_to_settle(const Comparison& row);

inline void add_note(Comparison& row, const std::string& note) {
  row.note += (row.note.empty() ? "" : "; ") + note;
}

// "leans slower", "leans faster" or "leans same".
std::string leaning(const Comparison& row);

}  // namespace benchrun::runner
