#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/file_comparison.hpp"
#include "analysis/recompute.hpp"
#include "analysis/verdict.hpp"
#include "base/error.hpp"
#include "commands/compare.hpp"
#include "formats/read/result_file.hpp"
#include "options/spelling.hpp"

namespace benchrun::runner {
namespace {

void refuse_measuring_options(const Options& options) {
  const std::set<std::string_view> usable{
      "exclude",   "param",  "threshold", "fail-on",       "metric",      "base",   "new",      "base-param",
      "new-param", "strict", "limits",    "result-format", "result-file", "output", "verbosity"};
  for (const std::string& name : options.given) {
    if (!usable.contains(name))
      throw InputError(both_spellings(*option_named(name)) + " does not apply to result files");
  }
}

std::vector<Result> read_run(const std::string& path) {
  ResultFile file = read_result_file(path);
  auto* results = std::get_if<std::vector<Result>>(&file);
  if (results == nullptr)
    throw InputError(path + " holds a comparison, where the results of a run are needed");
  std::set<std::string> seen;
  for (Result& result : *results) {
    if (!seen.insert(key_of(result.id)).second)
      throw InputError(fmt::format("{} holds {} twice", path, to_text(result.id)));
    recompute_primary(result);
  }
  return std::move(*results);
}

std::vector<RunId> ids_of(const std::vector<Result>& results) {
  std::vector<RunId> ids;
  ids.reserve(results.size());
  for (const Result& result : results) ids.push_back(result.id);
  return ids;
}

ComparisonSide side_of(const std::string& source, const std::vector<Result>& results) {
  ComparisonSide side{.source = source};
  std::set<std::string> paths;
  for (const Result& result : results) {
    if (result.plugin && paths.insert(result.plugin->path).second) side.plugins.push_back(*result.plugin);
  }
  return side;
}

}  // namespace

int compare_files(const Options& options) {
  const std::vector<Result> base = read_run(options.inputs.front());
  std::vector<Result> candidate = read_run(options.inputs.back());
  if (candidate.empty()) throw InputError(options.inputs.back() + " holds no results");
  refuse_measuring_options(options);
  const Outputs outputs(options, true);
  const Gate gate(options);
  Pairing pairing = pair_runs(ids_of(base), ids_of(candidate), options);

  struct Row {
    const Result& base;
    const Result& candidate;
    std::string label;
  };
  std::vector<Row> rows;
  for (const auto& [from, to] : pairing.matches) {
    rows.push_back({base[from], candidate[to], ""});
    for (const std::string& label :
         std::set(options.compare.metrics.begin(), options.compare.metrics.end())) {
      if (base[from].secondary.contains(label) && candidate[to].secondary.contains(label))
        rows.push_back({base[from], candidate[to], label});
    }
  }
  ComparisonDocument report{.paired = false,
                            .base_side = side_of(options.inputs.front(), base),
                            .new_side = side_of(options.inputs.back(), candidate),
                            .added = std::move(pairing.added),
                            .removed = std::move(pairing.removed)};
  const double threshold = options.settings.threshold.value_or(default_threshold);
  for (const Row& row : rows) {
    report.comparisons.push_back(compare_results(row.base, row.candidate, row.label, threshold,
                                                 table_alpha / static_cast<double>(rows.size())));
  }
  sort_worst_first(report.comparisons);
  Log log(options);
  return conclude_comparison(report, candidate, options, gate, outputs, log);
}

}  // namespace benchrun::runner
