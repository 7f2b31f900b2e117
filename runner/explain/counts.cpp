#include "explain/counts.hpp"

#include <algorithm>
#include <cmath>

namespace benchrun::runner::explain {

std::optional<MeasureChange> counted_change(const char* name, const char* unit,
                                            const std::vector<CountedPair>& pairs, double least) {
  constexpr double stray_events = 10;
  CountedPair all;
  for (const CountedPair& pair : pairs) {
    for (const std::size_t side : {0, 1}) {
      all.events[side] += pair.events[side];
      all.operations[side] += pair.operations[side];
    }
  }
  const auto rate = [](const CountedPair& pair, std::size_t side) {
    return pair.events[side] / pair.operations[side];
  };
  MeasureChange found{name, unit, rate(all, 0), rate(all, 1)};
  const double change = found.candidate - found.base;
  if (!std::isfinite(change)) return std::nullopt;
  const auto agrees = [&](const CountedPair& pair) {
    const double own = (rate(pair, 1) - rate(pair, 0)) * (change > 0 ? 1 : -1);
    return own > least * std::max(rate(pair, 0), rate(pair, 1)) &&
           (own >= 0.5 || own * std::min(pair.operations[0], pair.operations[1]) > stray_events);
  };
  found.moved = std::ranges::all_of(pairs, agrees);
  return found;
}

}  // namespace benchrun::runner::explain
