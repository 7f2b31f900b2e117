#include "model/jmh_labels.hpp"

namespace benchrun::runner {

std::string current_jmh_label(std::string_view label, std::string_view benchmark) {
  // A profiler's label began with "@" before 1.8, and then with a middle dot.
  constexpr std::string_view dot = "\u00b7";
  if (label.starts_with('@') || label.starts_with(dot)) {
    label.remove_prefix(label.starts_with('@') ? 1 : dot.size());
    const bool renamed = label == "gc.count.profiled" || label == "gc.time.profiled";
    return std::string(renamed ? label.substr(0, label.rfind('.')) : label);
  }
  // A percentile followed the name of its method, its group or a member of the group.
  const std::size_t at = label.rfind(dot);
  if (at == std::string_view::npos) return std::string(label);
  const std::string owner(label.substr(0, at));
  const bool is_primary = owner == benchmark.substr(benchmark.rfind('.') + 1);
  return (is_primary ? "" : owner + ":") + std::string(label.substr(at + dot.size()));
}

}  // namespace benchrun::runner
