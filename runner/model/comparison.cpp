#include "model/comparison.hpp"

namespace benchrun::runner {
namespace {

constexpr std::array<std::string_view, 7> verdict_names{"failed", "slower",  "unresolved", "faster",
                                                        "same",   "skipped", "unaffected"};

}  // namespace

std::string to_text(const Commit& commit) {
  std::string text = commit.hash.substr(0, 8) + " " + commit.subject;
  // GitHub's runner obeys "##[command]" anywhere in a line of a log.
  for (std::size_t at = 0; (at = text.find("##[", at)) != std::string::npos;) text.insert(at + 2, 1, ' ');
  return text;
}

std::string_view name_of(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

std::optional<Verdict> verdict_named(std::string_view name) {
  const auto* found = std::find(verdict_names.begin(), verdict_names.end(), name);
  if (found == verdict_names.end()) return std::nullopt;
  return static_cast<Verdict>(found - verdict_names.begin());
}

void sort_worst_first(std::vector<Comparison>& comparisons) {
  const auto rank = [](const Comparison& row) {
    return std::pair(row.verdict, std::isnan(row.change) ? 0.0 : -row.change);
  };
  std::stable_sort(comparisons.begin(), comparisons.end(), [&](const Comparison& a, const Comparison& b) {
    return rank(a) != rank(b) ? rank(a) < rank(b) : is_listed_before(a.id, b.id);
  });
}

}  // namespace benchrun::runner
