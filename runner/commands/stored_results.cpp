#include "analysis/exit_status.hpp"
#include "analysis/limits.hpp"
#include "analysis/merge.hpp"
#include "analysis/row_warnings.hpp"
#include "analysis/summary.hpp"
#include "analysis/unpaired.hpp"
#include "analysis/warning_ids.hpp"
#include "base/error.hpp"
#include "commands/commands.hpp"
#include "commands/conclusion.hpp"
#include "formats/formats.hpp"
#include "model/bounds.hpp"
#include "model/jmh_labels.hpp"
#include "os/text_file.hpp"
#include "plan/baselines.hpp"
#include "plan/comparison_plan.hpp"
#include "plan/selection.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {
namespace {

[[noreturn]] void refuse_comparison(const std::string& path) {
  throw InputError(path + " holds a comparison, where the results of a run are needed");
}

// With the primary statistics of a run made anew from its raw data.
ResultDocument read_document(const std::string& path) {
  ResultDocument document = read_result_file(path);
  if (auto* results = std::get_if<RunDocument>(&document)) {
    for (Result& result : *results) recompute_primary(result);
  }
  return document;
}

RunDocument as_run(const std::string& path, ResultDocument document) {
  if (!std::holds_alternative<RunDocument>(document)) refuse_comparison(path);
  return std::get<RunDocument>(std::move(document));
}

// All the files as one document.
ResultDocument read_and_merge(const std::vector<std::string>& paths) {
  NamedFiles<RunDocument> runs;
  NamedFiles<ComparisonDocument> comparisons;
  std::size_t rows = 0;
  for (const std::string& path : paths) {
    ResultDocument document = read_document(path);
    if (auto* results = std::get_if<RunDocument>(&document)) {
      rows += runs.emplace_back(path, std::move(*results)).second.size();
    } else {
      rows += comparisons.emplace_back(path, std::get<ComparisonDocument>(std::move(document)))
                  .second.comparisons.size();
    }
    // The merged file could not be read again.
    if (rows > bounds::runs) throw InputError("with " + path + ", the files hold more than 100,000 runs");
  }
  if (comparisons.empty()) return merge_results(std::move(runs));
  if (!runs.empty()) refuse_comparison(comparisons.front().first);
  return merge_comparisons(std::move(comparisons));
}

RunDocument held_to(const std::vector<Limit>& limits, RunDocument results) {
  if (results.empty()) throw InputError("there are no results to hold against the limits");
  for (const Limit* unmatched : apply_limits(limits, results))
    results.front().warnings.push_back(unmatched_limit_warning(*unmatched));
  return results;
}

RunDocument with_baseline(const std::string& pattern, RunDocument results) {
  std::vector<RunId> ids;
  for (const Result& result : results) ids.push_back(result.id);
  std::vector<std::optional<Ratio>> ratios = choose_baselines(ids, pattern);
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::optional<Ratio>& stored = results[i].ratio;
    // Pairs that were run against this very baseline know more than the forks do.
    if (!stored || !ratios[i] || stored->pairs == 0 || stored->baseline != ratios[i]->baseline)
      stored = std::move(ratios[i]);
  }
  return results;
}

struct StoredSide {
  std::vector<RunId> ids;
  std::vector<std::string_view> names;
  ComparisonSide facts;
};

StoredSide describe(const std::string& source, const RunDocument& results, std::vector<Warning>& gaps) {
  StoredSide side{.facts = {.source = source}};
  std::set<std::string> keys;
  std::set<std::string> paths;
  for (const Result& result : results) {
    if (!keys.insert(key_of(result.id)).second)
      throw InputError(fmt::format("{} holds {} twice", source, to_text(result.id)));
    side.ids.push_back(result.id);
    side.names.push_back(result.id.name);
    if (result.plugin && paths.insert(result.plugin->path).second)
      side.facts.plugins.push_back(*result.plugin);
  }
  // The rows that such a file lacks would pass for added or removed.
  for (std::size_t i = 0; !results.empty() && i < results.front().warnings.size(); ++i) {
    const Warning& warning = results.front().warnings[i];
    if (tells_of_missing_rows(warning)) gaps.push_back({warning.id, source + ": " + warning.message});
  }
  return side;
}

// Every command has a peak. One that its file lacks was not checked, and must not pass.
bool has_figure(const Result& result, const std::string& label) {
  return result.secondary.contains(label) || (label == command_metric::peak_memory && is_of_command(result));
}

// Holds two runs that were measured earlier against each other.
ComparisonDocument compare_stored(const RunDocument& base, const RunDocument& candidate,
                                  const CompareRequest& request, std::vector<Limit> limits) {
  if (candidate.empty()) throw InputError(request.candidate + " holds no results");
  ComparisonDocument document{.paired = false, .criteria = request.checks.criteria()};
  const StoredSide before = describe(request.base, base, document.warnings);
  const StoredSide after = describe(request.candidate, candidate, document.warnings);
  const Pairing pairing = pair_runs(before.ids, after.ids, request.selection, request.comparison);
  document.base_side = before.facts;
  document.new_side = after.facts;
  document.removed = pairing.removed;
  for (const std::size_t added : pairing.added) {
    document.added.push_back(candidate[added].id);
    // The limits and the strictness of the stored run are not this comparison's.
    Result& result = document.added_results.emplace_back(candidate[added]);
    std::erase_if(result.warnings,
                  [](const Warning& w) { return is_about_limits(w) || tells_of_missing_rows(w); });
    result.limits.clear();
  }

  std::vector<std::string> metrics = request.comparison.metrics;  // those not found so far
  std::vector<std::tuple<const Result*, const Result*, std::string>> rows;
  for (const auto& [from, to] : pairing.matches) {
    rows.emplace_back(&base[from], &candidate[to], "");
    std::set<std::string> labels;
    for (const std::string& metric : request.comparison.metrics) {
      const std::string label = label_in(candidate[to], metric);
      if (!has_figure(base[from], label) || !has_figure(candidate[to], label)) continue;
      labels.insert(label);
      std::erase(metrics, metric);
    }
    for (const std::string& label : labels) rows.emplace_back(&base[from], &candidate[to], label);
  }
  const double threshold = request.trials.settings.threshold.value_or(default_threshold);
  for (const auto& [from, to, label] : rows) {
    document.comparisons.push_back(
        compare_results(*from, *to, label, threshold, table_alpha / static_cast<double>(rows.size())));
  }
  sort_worst_first(document.comparisons);
  for (const std::string& metric : metrics_without_row(document.comparisons, metrics))
    document.warnings.push_back(unmatched_metric_warning(metric));

  if (limits.empty()) return document;
  std::vector<Result> compared;
  compared.reserve(pairing.matches.size());
  for (const auto& match : pairing.matches) compared.push_back(candidate[match.second]);
  std::vector<Result> selected = compared;
  selected.insert(selected.end(), document.added_results.begin(), document.added_results.end());
  limits = limits_that_apply(std::move(limits), {selected, candidate, after.names, before.names});
  apply_limits(limits, std::move(compared), document);
  return document;
}

}  // namespace

int compare_files(const CompareRequest& request) {
  RunDocument base = as_run(request.base, read_document(request.base));
  RunDocument candidate = as_run(request.candidate, read_document(request.candidate));
  if (!request.measuring_option.empty())
    throw InputError(request.measuring_option + " does not apply to result files");
  qualify_alike(base, candidate);
  const Outputs outputs(request.output, DocumentKind::comparison,
                        {{request.base, request.candidate}, request.checks.limits_file});
  const ResultDocument document = compare_stored(base, candidate, request, limits_for(request.checks));
  Log log(request.output);
  return conclude(document, outputs, log);
}

int execute(const ReportRequest& request) {
  const CheckChoices& checks = request.checks;
  ResultDocument document = read_and_merge(request.files);
  if (checks.limits_file)
    document = held_to(limits_for(checks), as_run(request.files.front(), std::move(document)));
  if (request.baseline)
    document = with_baseline(*request.baseline, as_run(request.files.front(), std::move(document)));
  auto* comparison = std::get_if<ComparisonDocument>(&document);
  if (comparison != nullptr) {
    comparison->criteria = checks.criteria(comparison->criteria);
  } else {
    auto& results = std::get<RunDocument>(document);
    for (Result& result : results) result.criteria = checks.criteria(result.criteria);
    fill_ratios(results);
  }

  const Outputs outputs(request.output, comparison != nullptr ? DocumentKind::comparison : DocumentKind::run,
                        {.limits_file = checks.limits_file, .convertible = request.files});
  Log log(request.output);
  return conclude(document, outputs, log);
}

int execute(const LimitsRequest& request) {
  const RunDocument results = as_run(request.files.front(), read_and_merge(request.files));
  const std::string path = request.output_file.value_or("-");
  require_unused(path, request.files);
  if (!results.empty() && has_warning(results.front().warnings, warning_id::shard_problem))
    throw InputError(exit_status_of(results).reasons.front());
  const std::vector<Limit> limits = suggest_limits(results, request.headroom);
  if (limits.empty()) throw InputError("the results hold no score to make a limit from");
  write_file(path, [&limits](std::ostream& out) { write_limits(out, limits); });
  return exit_status::ok;
}

}  // namespace benchrun::runner
