#pragma once

#include <string>
#include <string_view>

namespace benchrun::runner {

// A secondary metric's label as JMH has spelt it since 1.37, given the label of any version.
std::string current_jmh_label(std::string_view label, std::string_view benchmark);

}  // namespace benchrun::runner
