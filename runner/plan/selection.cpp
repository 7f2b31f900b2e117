#include "plan/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text_values.hpp"
#include "model/pattern.hpp"
#include "plan/qualified_names.hpp"

namespace benchrun::runner {

namespace {

// Lets a name be pasted as -l prints it, with its control characters escaped.
std::string as_declared(const std::string& pattern, const std::vector<std::string_view>& names) {
  if (pattern.find('\\') == std::string::npos) return pattern;
  const auto pasted = std::find_if(names.begin(), names.end(),
                                   [&pattern](std::string_view name) { return printable(name) == pattern; });
  return pasted != names.end() ? std::string(*pasted) : pattern;
}

}  // namespace

std::vector<Listed> all_benchmarks(const Catalogs& catalogs) {
  std::vector<Listed> all;
  for (const auto& catalog : with_collisions_qualified(catalogs)) {
    for (const BenchmarkInfo& benchmark : catalog->benchmarks) {
      if (!benchmark.warmup_only) all.push_back({catalog, &benchmark});
    }
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Listed& a, const Listed& b) { return a.benchmark->name < b.benchmark->name; });
  const auto twin = std::adjacent_find(all.begin(), all.end(), [](const Listed& a, const Listed& b) {
    return a.benchmark->name == b.benchmark->name;
  });
  if (twin != all.end()) {
    throw InputError(fmt::format("both {} and {} have a benchmark named '{}'; rename one of the files",
                                 twin[0].catalog->plugin.path, twin[1].catalog->plugin.path,
                                 twin->benchmark->name));
  }
  return all;
}

std::vector<std::string_view> names_of(const std::vector<Listed>& benchmarks) {
  std::vector<std::string_view> names;
  names.reserve(benchmarks.size());
  for (const Listed& listed : benchmarks) names.emplace_back(listed.benchmark->name);
  return names;
}

std::vector<std::string> split_pattern_lists(const std::vector<std::string>& lists,
                                             const std::vector<std::string_view>& names) {
  std::vector<std::string> patterns;
  for (const std::string& list : lists) {
    const bool is_name = std::find(names.begin(), names.end(), as_declared(list, names)) != names.end();
    patterns.emplace_back();
    int depth = 0;
    for (const char c : list) {
      if (c == '{' || c == '[' || c == '(') ++depth;
      if (c == '}' || c == ']' || c == ')') --depth;
      if (c == ',' && depth <= 0 && !is_name) {
        patterns.emplace_back();
      } else {
        patterns.back() += c;
      }
    }
  }
  // An empty expression would match everything.
  std::erase(patterns, "");
  return patterns;
}

std::vector<bool> select_names(const std::vector<std::string_view>& names,
                               const std::vector<std::string>& patterns,
                               const std::vector<std::string>& exclusion_lists) {
  std::vector<bool> chosen(names.size(), patterns.empty());
  const auto mark = [&](const std::string& pattern, bool as) {
    const std::vector<bool> matched = match_names(as_declared(pattern, names), names);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (matched[i]) chosen[i] = as;
    }
  };
  for (const std::string& pattern : patterns) mark(pattern, true);
  for (const std::string& pattern : split_pattern_lists(exclusion_lists, names)) mark(pattern, false);
  return chosen;
}

std::vector<std::string> unmatched_patterns(const std::vector<std::string_view>& names,
                                            const std::vector<std::string>& patterns) {
  std::vector<std::string> unmatched;
  for (const std::string& pattern : patterns) {
    const std::vector<bool> matched = select_names(names, {pattern}, {});
    if (std::find(matched.begin(), matched.end(), true) == matched.end()) unmatched.push_back(pattern);
  }
  return unmatched;
}

std::vector<Listed> select_benchmarks(const std::vector<Listed>& all,
                                      const std::vector<std::string>& patterns,
                                      const std::vector<std::string>& exclusion_lists) {
  const std::vector<bool> chosen = select_names(names_of(all), patterns, exclusion_lists);
  std::vector<Listed> selected;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (chosen[i]) selected.push_back(all[i]);
  }
  return selected;
}

void refuse_empty_selection(const std::vector<std::string>& patterns, bool any_declared) {
  if (!any_declared) throw InputError("there are no benchmarks in what was given");
  if (patterns.empty()) throw InputError("no benchmark is left: -e excludes them all");
  throw InputError(fmt::format("no benchmark matches '{}'; -l without a pattern lists them all",
                               fmt::join(patterns, "' or '")));
}

}  // namespace benchrun::runner
