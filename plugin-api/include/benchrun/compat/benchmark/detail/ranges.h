// Lists of arguments.
#pragma once

#include <limits>
#include <vector>

#include "session.h"
#include "text.h"

namespace benchmark {
namespace benchrun_detail {

inline void refuse_range(std::int64_t low, std::int64_t high, const char* step_name, int step) {
  refuse("there is no range from " + integer(low) + " to " + integer(high) + " with " + step_name + " " +
         integer(step));
}

}  // namespace benchrun_detail

// Both ends, and between them zero and the powers of the multiplier, with either sign.
inline std::vector<std::int64_t> CreateRange(std::int64_t low, std::int64_t high, int multiplier) {
  if (low > high || multiplier < 2) {
    benchrun_detail::refuse_range(low, high, "multiplier", multiplier);
    return {};
  }
  std::vector<std::int64_t> values(1, low);
  const auto add_between = [&](std::int64_t value) {
    if (value > low && value < high) values.push_back(value);
  };
  std::int64_t largest = 1;
  while (largest <= std::numeric_limits<std::int64_t>::max() / multiplier) largest *= multiplier;
  for (std::int64_t power = largest; power != 0; power /= multiplier) add_between(-power);
  add_between(0);
  for (std::int64_t divisor = largest; divisor != 0; divisor /= multiplier) add_between(largest / divisor);
  if (high != low) values.push_back(high);
  return values;
}

inline std::vector<std::int64_t> CreateDenseRange(std::int64_t low, std::int64_t high, int step) {
  if (low > high || step < 1) {
    benchrun_detail::refuse_range(low, high, "step", step);
    return {};
  }
  std::vector<std::int64_t> values;
  for (std::int64_t value = low; value <= high;) {
    values.push_back(value);
    if (__builtin_add_overflow(value, step, &value)) break;
  }
  return values;
}

}  // namespace benchmark
