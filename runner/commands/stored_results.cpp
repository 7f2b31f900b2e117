#include "analysis/checks.hpp"
#include "analysis/unpaired.hpp"
#include "commands/commands.hpp"
#include "model/bounds.hpp"
#include "model/jmh_labels.hpp"
#include "plan/command_plan.hpp"

namespace benchrun::runner {
namespace {

// With the primary statistics of a run made anew from its raw data.
ResultDocument read_document(const std::string& path) {
  ResultDocument document = read_result_file(path);
  if (auto* results = std::get_if<RunDocument>(&document)) std::ranges::for_each(*results, recompute_primary);
  return document;
}

RunDocument& as_run(const std::string& path, ResultDocument& document) {
  if (auto* results = std::get_if<RunDocument>(&document)) return *results;
  throw InputError(path + " holds a comparison, where the results of a run are needed");
}

// All the files as one document.
ResultDocument read_and_merge(const std::vector<std::string>& paths) {
  NamedFiles<RunDocument> runs;
  NamedFiles<ComparisonDocument> comparisons;
  std::size_t rows = 0;
  for (const std::string& path : paths) {
    ResultDocument document = read_document(path);
    if (auto* comparison = std::get_if<ComparisonDocument>(&document))
      rows += comparisons.emplace_back(path, std::move(*comparison)).second.comparisons.size();
    else
      rows += runs.emplace_back(path, std::move(as_run(path, document))).second.size();
    // The merged file could not be read again.
    if (rows > bounds::runs) throw InputError("with " + path + ", the files hold more than 100,000 runs");
  }
  if (comparisons.empty()) return merge_results(std::move(runs));
  if (runs.empty()) return merge_comparisons(std::move(comparisons));
  throw InputError(comparisons.front().first + " holds a comparison, where the results of a run are needed");
}

void hold_to(const std::vector<Limit>& limits, RunDocument& results) {
  if (results.empty()) throw InputError("there are no results to hold against the limits");
  for (const Warning& unmatched : apply_limits(limits, results))
    results.front().warnings.push_back(unmatched);
}

void set_baseline(const std::string& pattern, RunDocument& results) {
  const std::vector<std::optional<Ratio>> ratios = choose_baselines(each_of(results, &Result::id), pattern);
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::optional<Ratio>& stored = results[i].ratio;
    // Pairs that were run against this very baseline know more than the forks do.
    if (!stored || !ratios[i] || stored->pairs == 0 || stored->baseline != ratios[i]->baseline)
      stored = ratios[i];
  }
}

ComparisonSide describe(const std::string& source, const RunDocument& results, std::vector<Warning>& gaps) {
  ComparisonSide side{.source = source};
  std::set<std::string> keys, paths;
  for (const Result& result : results) {
    if (!keys.insert(key_of(result.id)).second)
      throw InputError(fmt::format("{} holds {} twice", source, to_text(result.id)));
    if (result.plugin && paths.insert(result.plugin->path).second) side.plugins.push_back(*result.plugin);
  }
  // The rows that such a file lacks would pass for added or removed.
  for (const Warning& warning : results.empty() ? std::vector<Warning>() : results.front().warnings) {
    if (tells_of_missing_rows(warning)) gaps.push_back({warning.id, source + ": " + warning.message});
  }
  return side;
}

// Every command has a peak. One that its file lacks was not checked, and must not pass.
bool has_figure(const Result& result, const std::string& label) {
  return result.secondary.contains(label) || (label == command_metric::peak_memory && is_of_command(result));
}

// A command that was written out takes the identity that it has in the other side's scan.
void adopt_scans(RunDocument& side, const RunDocument& other) {
  std::multimap<std::string, RunId> by_text;
  for (const Result& result : other) {
    if (is_of_command(result)) by_text.emplace(with_values(result.id.name, result.id.params), result.id);
  }
  for (const Result& result : side) {
    if (!result.id.params.empty()) by_text.erase(with_values(result.id.name, result.id.params));
  }
  for (Result& result : side) {
    if (is_of_command(result) && result.id.params.empty() && by_text.count(result.id.name) == 1)
      result.id = by_text.find(result.id.name)->second;
  }
}

// Holds two runs that were measured earlier against each other.
ComparisonDocument compare_stored(const RunDocument& base, const RunDocument& candidate,
                                  const CompareRequest& request, std::vector<Limit> limits) {
  if (candidate.empty()) throw InputError(request.candidate + " holds no results");
  ComparisonDocument document{.paired = false, .criteria = request.checks.criteria()};
  document.base_side = describe(request.base, base, document.warnings);
  document.new_side = describe(request.candidate, candidate, document.warnings);
  const Pairing pairing = pair_runs(each_of(base, &Result::id), each_of(candidate, &Result::id),
                                    request.selection, request.comparison);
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
    std::set<std::string> labels{""};
    for (const std::string& metric : request.comparison.metrics) {
      const std::string label = label_in(candidate[to], metric);
      if (!has_figure(base[from], label) && !has_figure(candidate[to], label)) continue;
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
  std::vector<Result> compared =
      each_of(pairing.matches, [&](auto match) { return candidate[match.second]; });
  std::vector<Result> selected = compared;
  selected.insert(selected.end(), document.added_results.begin(), document.added_results.end());
  const auto name = [](const Result& result) { return std::string_view(result.id.name); };
  limits = limits_that_apply(std::move(limits),
                             {selected, candidate, each_of(candidate, name), each_of(base, name)});
  apply_limits(limits, std::move(compared), document);
  return document;
}

}  // namespace

int compare_files(const CompareRequest& request) {
  std::array files{read_document(request.base), read_document(request.candidate)};
  RunDocument& base = as_run(request.base, files[0]);
  RunDocument& candidate = as_run(request.candidate, files[1]);
  if (!request.measuring_option.empty())
    throw InputError(request.measuring_option + " does not apply to result files");
  qualify_alike(base, candidate);
  adopt_scans(base, candidate);
  adopt_scans(candidate, base);
  const Outputs outputs(request.output, DocumentKind::comparison,
                        {{request.base, request.candidate}, request.checks.limits_file});
  const ResultDocument document = compare_stored(base, candidate, request, limits_for(request.checks));
  Log log(request.output);
  return conclude(document, outputs, log);
}

int execute(const ReportRequest& request) {
  const CheckChoices& checks = request.checks;
  ResultDocument document = read_and_merge(request.files);
  if (checks.limits_file) hold_to(limits_for(checks), as_run(request.files.front(), document));
  if (request.baseline) set_baseline(*request.baseline, as_run(request.files.front(), document));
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
  ResultDocument document = read_and_merge(request.files);
  const RunDocument& results = as_run(request.files.front(), document);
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
