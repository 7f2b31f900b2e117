#pragma once

#include "model/comparison.hpp"
#include "stats/sample.hpp"
#include "verdict/looks.hpp"
#include "verdict/units.hpp"

// From evidence to a verdict. Intervals are of the logarithm of the new side's cost over the base's.
namespace benchrun::runner {

// The factor by which something else than its own code may have slowed each side.
struct Doubt {
  double base = 1;
  double candidate = 1;
  double rounding = 0;  // the fraction by which the readings may be off, either way

  bool is_of_other_work() const { return base * candidate != 1; }
};

struct Judgement {
  Verdict verdict = Verdict::unresolved;
  stats::Interval in_table;  // decides `slower` and `faster`
  stats::Interval in_row;    // decides `same`
  bool lacks_pairs = false;  // so it has no verdict, whatever the intervals say
  bool long_pairs_disagree = false;
  bool lacks_cpus = false;  // it is open, and would look much slower if neither side had been held up
};

// The one judge of pairs, for benchmarks, commands and setups. It reads the row's pairs and its threshold.
Judgement judge(const Comparison& row, const Standard& standard, const Doubt& doubt = {});

// For evidence that gives a single interval, as result files do.
Judgement judge(const stats::Interval& interval, double threshold);

// Sets the verdict, the change and its interval, and the scores of a row that has pairs.
void record_judgement(Comparison& row, const Judgement& judgement);

// Judges counts of instructions, one for each fork. Where each side's are all equal, any change is certain.
bool is_exact_count(const std::vector<double>& forks);
void judge_counts(Comparison& row, const std::vector<double>& base, const std::vector<double>& candidate,
                  double alpha);

// Whether more pairs would be wasted. An estimate that has only just crossed the threshold is not enough.
bool is_clear(const Judgement& judgement, double threshold);

// How many times as much evidence would probably settle it.
double effort_to_settle(const Judgement& judgement, double threshold);

// The change past which an open row may not pass.
double large_change(double threshold);

// Whether the row is open, and had too little evidence to be judged or looks much slower.
bool is_unchecked(const Comparison& row);

// "leans slower", "leans faster" or "leans same".
std::string leaning(const Comparison& row);

}  // namespace benchrun::runner
