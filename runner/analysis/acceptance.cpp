#include "analysis/checks.hpp"

#include "analysis/warnings.hpp"
#include "base/error.hpp"
#include "model/pattern.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {

std::map<std::string, const Acceptance*> acceptances_by_name(const std::vector<Acceptance>& acceptances,
                                                             const std::set<std::string>& names) {
  const std::vector<std::string_view> all(names.begin(), names.end());
  std::map<std::string, const Acceptance*> found;
  for (const Acceptance& acceptance : acceptances) {
    const std::vector<bool> selected = match_names(acceptance.pattern, all);
    for (std::size_t i = 0; i < all.size(); ++i) {
      // Memory is accepted only by its name.
      if (!selected[i] ||
          (all[i].ends_with(":memory") && acceptance.pattern.find(":memory") == std::string::npos))
        continue;
      const Acceptance*& largest = found[std::string(all[i])];
      if (largest == nullptr || acceptance.bound > largest->bound) largest = &acceptance;
    }
  }
  return found;
}

void apply_acceptances(const std::vector<Acceptance>& acceptances, ComparisonDocument& document) {
  std::set<std::string> names = document.declared.value_or(std::set<std::string>());
  for (const Comparison& row : document.comparisons) names.insert(row.id.name);
  for (const std::string& name : std::set(names)) names.insert(name + ":memory");
  std::vector<Acceptance> usable;
  for (const Acceptance& acceptance : acceptances) {
    std::string fault = "matches no benchmark";
    try {
      if (!acceptances_by_name({acceptance}, names).empty()) fault.clear();
    } catch (const InputError& error) {
      fault = error.what();
    }
    if (fault.empty()) {
      usable.push_back(acceptance);
    } else if (document.declared && !has_warning(document.warnings, warning_id::unfinished)) {
      add_warning(document.warnings, warning_id::accept_unmatched,
                  "Benchrun-Accept: '{}' {}\nGive a benchmark's name or a regular expression.",
                  acceptance.pattern, fault);
    }
  }
  const auto by_name = acceptances_by_name(usable, names);
  for (Comparison& row : document.comparisons) {
    const auto accept = [&](std::optional<Acceptance>& accepted, const std::string& name,
                            const auto& is_within) {
      if (!by_name.contains(name)) return;
      accepted = *by_name.at(name);
      add_note(row, fmt::format("{} +{:g}%: {}", is_within() ? "accepted up to" : "beyond the accepted",
                                100 * accepted->bound, accepted->reason));
    };
    if (row.memory && row.memory->change > 0)
      accept(row.memory->accepted, row.id.name + ":memory",
             [&] { return row.memory->change <= row.memory->accepted->bound; });
    if (row.verdict == Verdict::slower || (row.verdict == Verdict::unresolved && row.change > row.threshold))
      accept(row.accepted, row.id.name, [&row] { return is_within_acceptance(row); });
  }
}

std::vector<std::string> trailers_to_pass(const ComparisonDocument& document) {
  const FailOn& fail_on = document.criteria.fail_on;
  std::map<std::string, double> bounds;
  for (const Comparison& row : document.comparisons) {
    const auto allow = [&bounds](const std::string& name, double bound) {
      bounds[name] = std::fmax(bounds[name], bound);
    };
    if (row.verdict == Verdict::slower && is_regression(row, fail_on) && !is_within_acceptance(row))
      allow(row.id.name, std::fmin(row.change_confidence[1], 2 * row.change));
    if (row.memory && is_regression(row, {.slower = false, .memory = fail_on.memory}))
      allow(row.id.name + ":memory", row.memory->change);
  }
  std::vector<std::string> trailers;
  for (const auto& [name, bound] : bounds) {
    // With some room, since the next run has noise of its own.
    const char* quote = name.find(" +") == std::string::npos ? "" : "`";
    if (std::isfinite(bound))
      trailers.push_back(fmt::format("Benchrun-Accept: {0}{1}{0} +{2:.0f}% REASON", quote, name,
                                     std::ceil(102 * bound + 2)));
  }
  return trailers;
}

}  // namespace benchrun::runner
