#include "analysis/limits.hpp"
#include "analysis/ratios.hpp"
#include "base/error.hpp"
#include "commands/commands.hpp"
#include "commands/conclusion.hpp"
#include "commands/stored_results.hpp"
#include "plan/baselines.hpp"

namespace benchrun::runner {
namespace {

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
  for (std::size_t i = 0; i < results.size(); ++i) results[i].ratio = std::move(ratios[i]);
  return results;
}

}  // namespace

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

}  // namespace benchrun::runner
