#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

// Marks the names that `pattern` selects: just the one that it equals, if there is one, and otherwise all in
// which it is found as a regular expression. Throws InputError for an expression that is malformed, or
// that takes more than half a second of CPU time.
std::vector<bool> match_names(const std::string& pattern, const std::vector<std::string_view>& names);

}  // namespace benchrun::runner
