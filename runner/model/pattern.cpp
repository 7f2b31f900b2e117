#include "model/pattern.hpp"

#include <algorithm>
#include <regex>

#include "base/error.hpp"
#include "model/bounds.hpp"

namespace benchrun::runner {

std::vector<bool> match_names(const std::string& pattern, const std::vector<std::string_view>& names) {
  std::vector<bool> selected(names.size());
  if (std::find(names.begin(), names.end(), pattern) != names.end()) {
    for (std::size_t i = 0; i < names.size(); ++i) selected[i] = names[i] == pattern;
    return selected;
  }
  if (pattern.size() > bounds::name_bytes) throw InputError("a pattern is longer than 4 KiB");

  try {
    // The one Java flag that JMH's users commonly write.
    const bool any_case = pattern.starts_with("(?i)");
    const auto flags = any_case ? std::regex::ECMAScript | std::regex::icase : std::regex::ECMAScript;
    const std::regex expression(pattern.substr(any_case ? 4 : 0), flags);
    for (std::size_t i = 0; i < names.size(); ++i) {
      selected[i] = std::regex_search(names[i].begin(), names[i].end(), expression);
    }
  } catch (const std::regex_error& error) {
    throw InputError("'" + pattern +
                     "' is neither a benchmark's name nor a regular expression: " + error.what());
  }
  return selected;
}

}  // namespace benchrun::runner
