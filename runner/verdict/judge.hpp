#pragma once

#include "model/comparison.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {

// The chance of a false `slower` or `faster` in a whole table, and of a false `same` in one row.
inline constexpr double table_alpha = 0.01;
inline constexpr double row_alpha = 0.01;

// What one look at a row asks of its evidence. The error rates are those of two-sided intervals.
struct Standard {
  double change_alpha;
  double same_alpha;
  std::size_t fewest_for_change;  // units
  std::size_t fewest_for_same;
  std::size_t fewest_long_pairs;  // where they disagree with the short ones
};

// Shares both error rates among the looks at one row. Half goes to the one look when the row ends, and the
// rest to early looks at sizes that are fixed in advance. So a row may stop at any of them.
class Looks {
 public:
  // `min_pairs` and `setups` are the user's; 0 setups are none.
  Looks(std::size_t table_rows, std::optional<std::size_t> min_pairs, std::size_t setups = 0);

  std::size_t first_size() const { return first_size_; }
  // What a row gets whatever its budget, unless it is settled sooner.
  std::size_t owed_size() const { return owed_size_; }
  // The first size of an early look that is not below `size`.
  std::size_t size_from(std::size_t size) const { return look_from(size).size; }

  // Of that look.
  Standard early(std::size_t size) const;
  Standard last() const;

 private:
  struct Look {
    std::size_t size;
    double number;
  };

  Look look_from(std::size_t size) const;
  Standard with_share(double share) const;

  Standard whole_;
  std::size_t first_size_;
  std::size_t owed_size_;
};

// From a row's pairs to units that are independent of each other, and to the change of their mean.

// Luck and noise make two processes of one build differ by less than this factor.
inline constexpr double widest_luck = 1.5;

// The logarithm of a time or another cost, kept finite for zero and infinity.
double log_cost(double cost);

// The pair of two whole runs.
PairReading pair_of_scores(double base, double candidate, Better better);

// The mean costs in one pair, or in all that share a layout or a setup.
struct Unit {
  double base = 0;
  double candidate = 0;

  double log_ratio() const { return log_cost(candidate) - log_cost(base); }
};

// What stands out in a few pairs' total times may be the benchmark's doing, or the machine's.
enum class Stalls { whole, capped, left_out };

// One for each pair.
std::vector<Unit> costs_of_pairs(const Comparison& row, Stalls stalls = Stalls::capped);

std::vector<Unit> units_of(const Comparison& row, Stalls stalls = Stalls::capped);

// The mean of each block of values. None unless all blocks are whole.
std::vector<double> block_means(std::span<const double> values);

// Where each process tosses a coin for its speed, so many units or blocks show the same change now and then,
// and no interval can notice that.
bool could_be_luck(std::size_t agreeing, double alpha);

// For the logarithm of the new side's mean cost over the base's.
stats::Interval change_of_mean(std::span<const Unit> units, double alpha);
// The same without pairs, from the logarithms of each side's costs.
stats::Interval change_of_mean(std::vector<double> base, std::vector<double> candidate, double alpha);

// `robust` leaves some of the evidence out. It stands in for `plain` only where that does not contradict it,
// and then reaches as far as the plain estimate, so that nothing is hidden.
stats::Interval with_robust(const stats::Interval& plain, const stats::Interval& robust);

// From evidence to a verdict. Intervals are of the logarithm of the new side's cost over the base's.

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

bool is_exact_count(const std::vector<double>& forks);
// Judges counts of instructions, one for each fork. Where each side's are all equal, any change is certain.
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
