// Lists of arguments.
#pragma once

#include <limits>
#include <set>
#include <vector>

#include "session.h"

namespace benchmark {
namespace detail {

inline void refuse_range(std::int64_t low, std::int64_t high, const char* step_name, int step) {
  refuse("there is no range from " + std::to_string(low) + " to " + std::to_string(high) + " with " +
         step_name + " " + std::to_string(step));
}

}  // namespace detail

// Both ends, and between them zero and the powers of the multiplier, with either sign.
inline std::vector<std::int64_t> CreateRange(std::int64_t low, std::int64_t high, int multiplier) {
  if (low > high || multiplier < 2) {
    detail::refuse_range(low, high, "multiplier", multiplier);
    return {};
  }
  std::set<std::int64_t> values{low, high, 0};
  for (std::int64_t power = 1;; power *= multiplier) {
    values.insert({power, -power});
    if (power > std::numeric_limits<std::int64_t>::max() / multiplier) break;
  }
  return std::vector<std::int64_t>(values.find(low), values.upper_bound(high));
}

inline std::vector<std::int64_t> CreateDenseRange(std::int64_t low, std::int64_t high, int step) {
  if (low > high || step < 1) {
    detail::refuse_range(low, high, "step", step);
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
