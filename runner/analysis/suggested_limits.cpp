#include <cmath>
#include <map>

#include "analysis/limits.hpp"

namespace benchrun::runner {
namespace {

// To three significant digits, away from the score.
double rounded_outwards(double value, bool up) {
  if (value <= 0) return 0;
  const double step = std::pow(10, std::floor(std::log10(value)) - 2);
  return (up ? std::ceil(value / step - 1e-9) : std::floor(value / step + 1e-9)) * step;
}

}  // namespace

std::vector<Limit> suggest_limits(std::span<const Result> results, double headroom) {
  // A line names its mode and threads only where the benchmark has others.
  std::map<std::string, std::pair<bool, bool>> varies;
  std::map<std::string, const RunId*> first;
  for (const Result& result : results) {
    const RunId& other = *first.try_emplace(result.id.name, &result.id).first->second;
    varies[result.id.name].first |= other.mode != result.id.mode;
    varies[result.id.name].second |= other.threads != result.id.threads;
  }
  std::vector<Limit> limits;
  for (const Result& result : results) {
    const auto add = [&](const std::string& label, const Metric& metric) {
      if (!std::isfinite(metric.score)) return;
      const bool upper = metric.better == Better::lower;
      Limit limit{.pattern = result.id.name,
                  .params = result.id.params,
                  .metric = label,
                  .is_upper = upper,
                  .unit = metric.unit,
                  .is_full_name = true};
      limit.bound =
          rounded_outwards(upper ? metric.score * (1 + headroom) : metric.score / (1 + headroom), upper);
      if (!std::isfinite(limit.bound)) return;
      if (varies[result.id.name].first) limit.mode = result.id.mode;
      if (varies[result.id.name].second) limit.threads = result.id.threads;
      limits.push_back(std::move(limit));
    };
    add("", result.primary);
    for (const auto& [label, metric] : result.secondary) {
      if (label == "alloc.count.norm" || label == "alloc.rate.norm" || label == "p0.99") add(label, metric);
    }
  }
  return limits;
}

}  // namespace benchrun::runner
