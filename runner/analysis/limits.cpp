#include "analysis/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/result_builder.hpp"
#include "analysis/units.hpp"
#include "base/error.hpp"
#include "model/pattern.hpp"

namespace benchrun::runner {
namespace {

constexpr double nearness = 0.05;

bool has_conditions(const Limit& limit, const RunId& id) {
  const auto has_param = [&id](const auto& param) {
    return std::find(id.params.begin(), id.params.end(), param) != id.params.end();
  };
  return limit.mode.value_or(id.mode) == id.mode && limit.threads.value_or(id.threads) == id.threads &&
         std::all_of(limit.params.begin(), limit.params.end(), has_param);
}

std::vector<bool> match_in(const Limit& limit, const std::vector<std::string_view>& names) {
  try {
    return match_names(limit.pattern, names);
  } catch (const InputError& error) {
    throw InputError(limit.place + ": " + error.what());
  }
}

// Finds the rows whose name a limit selects, without a search where it gives a full name.
class NameIndex {
 public:
  explicit NameIndex(std::span<const Result> results) {
    for (std::size_t i = 0; i < results.size(); ++i) rows_[results[i].id.name].push_back(i);
    for (const auto& [name, rows] : rows_) names_.push_back(name);
  }

  std::vector<std::size_t> rows_named_by(const Limit& limit) const {
    if (const auto exact = rows_.find(limit.pattern); exact != rows_.end()) return exact->second;
    std::vector<std::size_t> found;
    if (limit.is_full_name) return found;
    const std::vector<bool> matched = match_in(limit, names_);
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (matched[i]) found.insert(found.end(), rows_.at(names_[i]).begin(), rows_.at(names_[i]).end());
    }
    return found;
  }

 private:
  std::map<std::string_view, std::vector<std::size_t>> rows_;
  std::vector<std::string_view> names_;
};

const Metric* metric_of(const Limit& limit, const Result& result) {
  if (limit.metric.empty()) return &result.primary;
  const auto found = result.secondary.find(limit.metric);
  return found != result.secondary.end() ? &found->second : nullptr;
}

std::string no_match(const Limit& limit, const std::string& why) {
  return fmt::format("{}: the limit on '{}' matches nothing: {}", limit.place, limit.pattern, why);
}

std::string wrong_unit(const Limit& limit, const Metric& metric) {
  return fmt::format("its unit is '{}', and the result's is '{}'", limit.unit, metric.unit);
}

constexpr const char* no_such_run = "no run has that name with those parameters, mode and threads";

void hold_against(const Limit& limit, double value, Result& result, LimitFindings& findings) {
  const double room = limit.is_upper ? limit.bound - value : value - limit.bound;
  const std::string seen = fmt::format("{} is {:.6g} {}, and {} asks for at {} {:g}",
                                       limit.metric.empty() ? "the score" : limit.metric, value, limit.unit,
                                       limit.place, limit.is_upper ? "most" : "least", limit.bound);
  // Converting units may cost the last bit; a value that is not a number is never within a bound.
  const double rounding = 1e-12 * std::abs(limit.bound);
  if (!(room >= -rounding)) {
    findings.exceeded.push_back(fmt::format("limit exceeded: {}: {}", to_text(result.id), seen));
    result.warnings.push_back(
        {std::string(limit_exceeded), seen + "\nFind what made it worse, or move the limit."});
  } else if (room < nearness * std::abs(limit.bound) && room > rounding) {
    // An exact count that sits on its bound is meant to.
    result.warnings.push_back(
        {std::string(near_limit), seen + "\nIt is within 5% of the limit, so noise may soon fail it."});
  }
}

// To three significant digits, away from the score.
double rounded_outwards(double value, bool up) {
  if (value <= 0) return 0;
  const double step = std::pow(10, std::floor(std::log10(value)) - 2);
  return (up ? std::ceil(value / step - 1e-9) : std::floor(value / step + 1e-9)) * step;
}

}  // namespace

LimitFindings check_limits(const std::vector<Limit>& limits, std::span<Result> results, bool part) {
  LimitFindings findings;
  if (limits.empty()) return findings;
  const NameIndex index(results);
  for (Result& result : results) {
    std::erase_if(result.warnings, is_about_limits);
  }
  // By row and metric. A benchmark in two modes may have a limit for each, and then neither escapes.
  std::set<std::pair<std::size_t, std::string>> judged;
  std::map<std::pair<std::size_t, std::string>, std::string> passed_over;
  for (const Limit& limit : limits) {
    bool applied = false;
    std::string why_not = part ? "" : no_such_run;
    for (const std::size_t row : index.rows_named_by(limit)) {
      Result& result = results[row];
      if (!has_conditions(limit, result.id)) continue;
      const Metric* metric = metric_of(limit, result);
      if (std::isnan(result.primary.score) && (result.failure || result.skip_reason)) {
        applied = true;
      } else if (metric == nullptr) {
        why_not = fmt::format("there is no metric '{}'; is its profiler on?", limit.metric);
      } else if (const auto value = convert_unit(metric->score, metric->unit, limit.unit)) {
        hold_against(limit, *value, result, findings);
        judged.emplace(row, limit.metric);
        applied = true;
      } else {
        why_not = wrong_unit(limit, *metric);
        passed_over.try_emplace({row, limit.metric}, limit.place + " does not bound it: " + why_not);
      }
    }
    if (!applied && !why_not.empty()) findings.problems.push_back(no_match(limit, why_not));
  }
  for (const auto& [subject, seen] : passed_over) {
    if (judged.contains(subject)) continue;
    results[subject.first].warnings.push_back(
        {std::string(limit_unchecked),
         seen + "\nGive it a limit in its own unit, or narrow that one with @mode."});
  }
  return findings;
}

std::vector<Warning> set_aside_uncompared(std::vector<Limit>& limits, std::span<const RunId> added) {
  std::vector<Warning> warnings;
  const auto warn = [&warnings](const Limit& limit, const std::string& why) {
    warnings.push_back({std::string(limit_unchecked),
                        limit.place + ": " + why + "\nCheck these limits in a plain run of the new side."});
  };
  std::vector<Result> unmeasured;
  for (const RunId& id : added) unmeasured.push_back({.id = id});
  const NameIndex index(unmeasured);
  for (const Limit& limit : limits) {
    if (is_percentile(limit.metric)) warn(limit, "a comparison records no percentiles");
    for (const std::size_t row : index.rows_named_by(limit)) {
      if (has_conditions(limit, added[row]))
        warn(limit, to_text(added[row]) + " is new, so it is not measured");
    }
  }
  std::erase_if(limits, [](const Limit& limit) { return is_percentile(limit.metric); });
  return warnings;
}

void mark_full_names(std::vector<Limit>& limits, const std::vector<std::string_view>& declared_names) {
  for (Limit& limit : limits)
    limit.is_full_name = std::binary_search(declared_names.begin(), declared_names.end(), limit.pattern);
}

std::vector<Limit> limits_that_apply(std::vector<Limit> limits, std::span<const Result> expected,
                                     const std::vector<std::string_view>& declared_names) {
  const NameIndex index(expected);
  std::vector<Limit> applying;
  mark_full_names(limits, declared_names);
  for (Limit& limit : limits) {
    const std::vector<std::size_t> rows = index.rows_named_by(limit);
    if (rows.empty()) {
      const std::vector<bool> declared =
          limit.is_full_name ? std::vector{true} : match_in(limit, declared_names);
      if (std::find(declared.begin(), declared.end(), true) != declared.end()) continue;
      throw InputError(no_match(limit, "no benchmark has such a name"));
    }
    std::string why_not = no_such_run;
    const bool applies = std::any_of(rows.begin(), rows.end(), [&](std::size_t row) {
      if (!has_conditions(limit, expected[row].id)) return false;
      why_not = wrong_unit(limit, expected[row].primary);
      return !limit.metric.empty() || convert_unit(1, expected[row].primary.unit, limit.unit).has_value();
    });
    if (!applies) throw InputError(no_match(limit, why_not));
    applying.push_back(std::move(limit));
  }
  if (applying.empty()) throw InputError("none of the limits is about a benchmark that this run selects");
  return applying;
}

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
      const bool upper = !more_is_better(label, metric.unit);
      Limit limit{.pattern = result.id.name,
                  .params = result.id.params,
                  .metric = label,
                  .is_upper = upper,
                  .unit = metric.unit};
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
