#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

namespace benchrun::runner {

// At most `count` entries, the largest weight first.
template <class Key>
std::vector<std::pair<Key, std::uint64_t>> heaviest(const std::map<Key, std::uint64_t>& weights,
                                                    std::size_t count) {
  std::vector<std::pair<Key, std::uint64_t>> sorted(weights.begin(), weights.end());
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  sorted.resize(std::min(count, sorted.size()));
  return sorted;
}

}  // namespace benchrun::runner
