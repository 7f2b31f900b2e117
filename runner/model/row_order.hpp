#pragma once

#include <algorithm>

#include "base/text.hpp"
#include "model/result.hpp"

// The order in which people see runs. Plans keep the order of bytes, on which shards and seeds depend.
namespace benchrun::runner {

// Runs of one benchmark are equivalent, so a stable sort keeps the order that their values were given in.
inline bool is_listed_before(const RunId& a, const RunId& b) {
  return a.mode != b.mode ? a.mode < b.mode : naturally_before(a.name, b.name);
}

inline void sort_rows(std::vector<Result>& results) {
  std::stable_sort(results.begin(), results.end(), [](const Result& a, const Result& b) {
    return is_listed_before(a.id, b.id) || (!is_listed_before(b.id, a.id) && a.position < b.position);
  });
}

}  // namespace benchrun::runner
