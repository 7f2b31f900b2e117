#pragma once

#include "model/comparison.hpp"
#include "stats/sample.hpp"

// From a row's pairs to units that are independent of each other, and to the change of their mean.
namespace benchrun::runner {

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

}  // namespace benchrun::runner
