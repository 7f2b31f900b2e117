#pragma once

#include <cstddef>

#include "model/comparison.hpp"

// What can be said of a row whose forks are copies of a few setups. Copies share their setup's luck and its
// layout, so setups are the unit of its intervals.
namespace benchrun::runner {

inline constexpr std::size_t fewest_setups = 3;
// A whole block of layouts. And where each setup tosses a coin for its speed, three pairs of setups show the
// same change once in 32, which no interval can notice; four do once in 128.
inline constexpr std::size_t fewest_setups_for_change = layouts_per_block;

// Withdraws a verdict that so few setups cannot carry, and notes what they cannot see. `alpha` is the error
// rate that the row was judged at.
void allow_for_setups(Comparison& row, double alpha);

}  // namespace benchrun::runner
