#pragma once

#include <string>
#include <string_view>

#include "model/result.hpp"

namespace benchrun::runner {

// A secondary metric's label as JMH has spelt it since 1.37, given the label of any version.
std::string current_jmh_label(std::string_view label, std::string_view benchmark);

// The label under which a result holds the metric that a user names, perhaps as an old file spells it.
inline std::string label_in(const Result& result, const std::string& label) {
  return result.secondary.contains(label) ? label : current_jmh_label(label, result.id.name);
}

}  // namespace benchrun::runner
