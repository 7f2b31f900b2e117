#pragma once

#include "model/result.hpp"

namespace benchrun::runner {

// A secondary metric's label as JMH has spelt it since 1.37, given the label of any version.
inline std::string current_jmh_label(std::string_view label, std::string_view benchmark) {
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

// The label under which a result holds the metric that a user names, perhaps as an old file spells it.
inline std::string label_in(const Result& result, const std::string& label) {
  return result.secondary.contains(label) ? label : current_jmh_label(label, result.id.name);
}

}  // namespace benchrun::runner
