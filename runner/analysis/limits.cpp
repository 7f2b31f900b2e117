#include "analysis/checks.hpp"

#include <boost/range/algorithm_ext/push_back.hpp>

#include "analysis/scores.hpp"
#include "base/error.hpp"
#include "model/jmh_labels.hpp"
#include "model/pattern.hpp"

namespace benchrun::runner {
namespace {

constexpr double nearness = 0.05;

bool has_conditions(const Limit& limit, const RunId& id) {
  const auto has_param = [&id](const auto& param) { return std::ranges::count(id.params, param) > 0; };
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
  explicit NameIndex(std::span<const Result> results) : results_(results) {
    for (std::size_t i = 0; i < results.size(); ++i) rows_[results[i].id.name].push_back(i);
    for (const auto& [name, rows] : rows_) names_.push_back(name);
  }

  // By the name alone, or by parameters, mode and threads too.
  std::vector<std::size_t> rows_of(const Limit& limit, bool by_name_alone = false) const {
    std::vector<std::size_t> found;
    if (rows_.contains(limit.pattern)) {
      found = rows_.at(limit.pattern);
    } else if (!limit.is_full_name) {
      const std::vector<bool> matched = match_in(limit, names_);
      for (std::size_t i = 0; i < names_.size(); ++i) {
        if (matched[i]) boost::push_back(found, rows_.at(names_[i]));
      }
    }
    std::erase_if(
        found, [&](std::size_t row) { return !by_name_alone && !has_conditions(limit, results_[row].id); });
    return found;
  }

 private:
  std::span<const Result> results_;
  std::map<std::string_view, std::vector<std::size_t>> rows_;
  std::vector<std::string_view> names_;
};

const Metric* bounded_metric(const Result& result, const std::string& label) {
  const auto found = result.secondary.find(label_in(result, label));
  return label.empty() ? &result.primary : found != result.secondary.end() ? &found->second : nullptr;
}

std::string no_match(const Limit& limit, const std::string& why) {
  return fmt::format("{}: the limit on '{}' matches nothing: {}", limit.place, limit.pattern, why);
}

std::string wrong_unit(const Limit& limit, const Metric& metric) {
  return fmt::format("its unit is '{}', and the result's is '{}'", limit.unit, metric.unit);
}

constexpr const char* no_such_run = "no run has that name with those parameters, mode and threads";

void hold_against(const Limit& limit, double value, Result& result) {
  const double room = limit.is_upper ? limit.bound - value : value - limit.bound;
  const std::string seen = fmt::format("{} is {:.6g} {}, and {} asks for at {} {:g}",
                                       limit.metric.empty() ? "the score" : limit.metric, value, limit.unit,
                                       limit.place, limit.is_upper ? "most" : "least", limit.bound);
  // Converting units may cost the last bit; a value that is not a number is never within a bound.
  const double rounding = 1e-12 * std::abs(limit.bound);
  if (!(room >= -rounding)) {
    add_warning(result.warnings, warning_id::limit_exceeded,
                "{}\nFind what made it worse, or move the limit.", seen);
  } else if (room < nearness * std::abs(limit.bound) && room > rounding) {
    // An exact count that sits on its bound is meant to.
    result.warnings.push_back(
        {warning_id::near_limit, seen + "\nIt is within 5% of the limit, so noise may soon fail it."});
  }
}

// Whether a pattern reads like the name of another benchmark, as "S.sort" does beside "S.sortSmall".
bool reads_like_another_name(const std::string& pattern, const std::string& name) {
  const std::size_t start = name.find(pattern);
  if (start == std::string::npos || pattern == name) return false;
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const bool cuts_word = in_word(pattern.back()) && in_word(name[start + pattern.size()]);
  return cuts_word || pattern.find_first_of("./") < pattern.size() - 1;
}

void apply_to(const Limit& limit, Result& result) {
  AppliedLimit applied{limit.place, limit.metric, limit.is_upper, limit.bound, limit.unit};
  const Metric* metric = bounded_metric(result, limit.metric);
  if (std::isnan(result.primary.score) && (result.failure || result.skip_reason)) {
    if (!result.failure) {
      add_warning(result.warnings, warning_id::limit_unchecked,
                  "{} does not bound it: it was skipped\nRun it where it can run.", limit.place);
    }
  } else if (metric == nullptr) {
    applied.mismatch = fmt::format("there is no metric '{}'; is its profiler on?", limit.metric);
  } else if (const auto value = convert_unit(metric->score, metric->unit, limit.unit)) {
    hold_against(limit, *value, result);
  } else {
    applied.mismatch = wrong_unit(limit, *metric);
  }
  if (reads_like_another_name(limit.pattern, result.id.name)) {
    add_warning(result.warnings, warning_id::limit_by_pattern,
                "{}: no benchmark is named '{}', so that is taken as a pattern, and bounds this one\n"
                "If that benchmark is gone, remove its limit. @name=NAME selects one name only, and a "
                "pattern that ends in .* gets no warning.",
                limit.place, limit.pattern);
  }
  result.limits.push_back(std::move(applied));
}

// A benchmark in two modes may have a limit for each, and then neither row escapes.
void warn_of_escapes(Result& result) {
  std::set<std::string> bounded;
  for (const AppliedLimit& limit : result.limits) {
    if (limit.mismatch.empty()) bounded.insert(limit.metric);
  }
  for (const AppliedLimit& limit : result.limits) {
    if (bounded_metric(result, limit.metric) == nullptr || !bounded.insert(limit.metric).second) continue;
    result.warnings.push_back({warning_id::limit_unchecked,
                               limit.place + " does not bound it: " + limit.mismatch +
                                   "\nGive it a limit in its own unit, or narrow that one with @mode."});
  }
}

// To three significant digits, away from the score.
double rounded_outwards(double value, bool up) {
  if (value <= 0) return 0;
  const double step = std::pow(10, std::floor(std::log10(value)) - 2);
  return (up ? std::ceil(value / step - 1e-9) : std::floor(value / step + 1e-9)) * step;
}

}  // namespace

std::vector<Result> expected_results(std::span<const Run> runs) {
  return each_of(
      runs, [](const Run& run) { return Result{.id = run.trial.id, .primary = {score_unit(run.trial)}}; });
}

std::vector<Limit> limits_that_apply(std::vector<Limit> limits, LimitSubjects subjects) {
  if (limits.empty()) return limits;
  const NameIndex selected(subjects.selected);
  const NameIndex left_out(subjects.left_out);
  const std::set declared(subjects.declared_names.begin(), subjects.declared_names.end());
  const std::set in_base(subjects.base_names.begin(), subjects.base_names.end());

  std::vector<Limit> applying;
  for (Limit& limit : limits) {
    limit.is_full_name |= declared.contains(limit.pattern) || in_base.contains(limit.pattern);
    if (selected.rows_of(limit, true).empty()) {
      if (declared.contains(limit.pattern)) continue;
      if (!limit.is_full_name && std::ranges::count(match_in(limit, subjects.declared_names), true) != 0)
        continue;
      throw InputError(no_match(limit, in_base.contains(limit.pattern) ? "that benchmark was removed"
                                                                       : "no benchmark has such a name"));
    }
    const std::vector<std::size_t> rows = selected.rows_of(limit);
    if (rows.empty() && !left_out.rows_of(limit).empty()) continue;
    if (rows.empty()) throw InputError(no_match(limit, no_such_run));
    const auto fits = [&](std::size_t row) {
      return !limit.metric.empty() || convert_unit(1, subjects.selected[row].primary.unit, limit.unit);
    };
    if (std::none_of(rows.begin(), rows.end(), fits))
      throw InputError(no_match(limit, wrong_unit(limit, subjects.selected[rows.back()].primary)));
    applying.push_back(std::move(limit));
  }
  if (applying.empty()) throw InputError("none of the limits is about a benchmark that this run selects");
  return applying;
}

std::vector<Warning> apply_limits(const std::vector<Limit>& limits, std::span<Result> results) {
  std::vector<Warning> unmatched;
  if (limits.empty()) return unmatched;
  for (Result& result : results) {
    std::erase_if(result.warnings, is_about_limits);
    result.limits.clear();
  }
  const NameIndex index(results);
  for (const Limit& limit : limits) {
    const std::vector<std::size_t> rows = index.rows_of(limit);
    if (rows.empty())
      add_warning(unmatched, warning_id::limit_unmatched, "{}\nCorrect the limit, or remove it.",
                  no_match(limit, no_such_run));
    for (const std::size_t row : rows) apply_to(limit, results[row]);
  }
  for (Result& result : results) warn_of_escapes(result);
  return unmatched;
}

void apply_limits(const std::vector<Limit>& limits, std::vector<Result> compared,
                  ComparisonDocument& document) {
  if (limits.empty()) return;
  apply_limits(limits, document.added_results);
  apply_limits(limits, compared);
  std::map<std::string, const Result*> by_key;
  for (const Result& result : compared) by_key[key_of(result.id)] = &result;
  for (Comparison& row : document.comparisons) {
    if (!row.metric.empty() || !by_key.contains(key_of(row.id))) continue;
    const Result& result = *by_key[key_of(row.id)];
    if (result.failure && row.verdict != Verdict::failed) mark_unmeasured(row, {}, result);
    row.limits = result.limits;
    std::ranges::copy_if(result.warnings, std::back_inserter(row.warnings), is_about_limits);
  }
}

std::vector<bool> have_limits(const std::vector<Limit>& limits, std::span<const Result> expected,
                              bool on_percentiles) {
  const NameIndex index(expected);
  std::vector<bool> found(expected.size());
  for (const Limit& limit : limits) {
    if (on_percentiles && !is_percentile(limit.metric)) continue;
    for (const std::size_t row : index.rows_of(limit)) found[row] = true;
  }
  return found;
}

void warn_of_unmeasured_limits(const std::vector<Limit>& limits, ComparisonDocument& document) {
  std::vector<Result> unmeasured;
  for (const Comparison& row : document.comparisons) {
    if (row.metric.empty() && row.verdict == Verdict::unresolved && row.pairs.empty())
      unmeasured.push_back({.id = row.id});
  }
  const auto count = std::ranges::count(have_limits(limits, unmeasured), true);
  if (count == 0) return;
  add_warning(document.warnings, warning_id::limit_unmatched,
              "--total-budget ran out before {} of the runs with a limit were measured\n"
              "Raise it, or give --min-pairs.",
              count);
}

std::vector<Limit> suggest_limits(std::span<const Result> results, double headroom) {
  // A line names its mode and threads only where the benchmark has others.
  std::map<std::string, std::set<Mode>> modes;
  std::map<std::string, std::set<int>> threads;
  for (const Result& result : results) {
    modes[result.id.name].insert(result.id.mode);
    threads[result.id.name].insert(result.id.threads);
  }
  std::vector<Limit> limits;
  for (const Result& result : results) {
    const auto add = [&](const std::string& label, const Metric& metric) {
      const bool up = metric.better == Better::lower;
      const double bound =
          rounded_outwards(up ? metric.score * (1 + headroom) : metric.score / (1 + headroom), up);
      if (!std::isfinite(metric.score) || !std::isfinite(bound)) return;
      limits.push_back({"", result.id.name, result.id.params, {}, {}, label, up, bound, metric.unit, true});
      if (modes[result.id.name].size() > 1) limits.back().mode = result.id.mode;
      if (threads[result.id.name].size() > 1) limits.back().threads = result.id.threads;
    };
    add("", result.primary);
    for (const auto& [label, metric] : result.secondary) {
      if (label == "alloc.count.norm" || label == "alloc.rate.norm" || label == "p0.99") add(label, metric);
    }
  }
  return limits;
}

}  // namespace benchrun::runner
