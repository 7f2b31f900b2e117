#include "formats/read/parts.hpp"

#include "analysis/recompute.hpp"

#include <climits>

namespace benchrun::runner {
namespace {

PairReading read_pair(const Field& field) {
  const Field late = field["long"];
  PairReading pair{field["baseScore"].real(),
                   field["newScore"].real(),
                   field["medianLogRatio"].real(),
                   field["totalLogRatio"].real(),
                   std::nullopt,
                   late["baseScore"].real(),
                   late["logRatio"].real(),
                   late["error"].real()};
  if (const Field layout = field["layout"]) pair.layout = layout.whole(0, INT_MAX);
  if (const Field setup = field["setup"]) pair.setup = setup.whole(0, INT_MAX);
  return pair;
}

Verdict read_verdict(const Field& field) {
  const auto verdict = verdict_named(field.required().text());
  if (!verdict) field.refuse("must be failed, slower, unresolved, faster, same or skipped");
  return *verdict;
}

Comparison read_comparison(const Field& field) {
  Comparison row{.id = read_run_id(field),
                 .metric = field["metric"].text(),
                 .unit = field["scoreUnit"].text(),
                 .base_score = field["baseScore"].real(),
                 .new_score = field["newScore"].real(),
                 .verdict = read_verdict(field["verdict"]),
                 .change = field["change"].real(),
                 .change_confidence = read_interval(field["changeConfidence"]),
                 .threshold = field["threshold"].real(),
                 .basis = field["basis"].text(),
                 .note = field["note"].text(),
                 .failed_side = field["failedSide"].text(),
                 .pairs = field["pairs"].list(read_pair),
                 .warnings = field["warnings"].list(read_warning),
                 .limits = field["limits"].list(read_applied_limit),
                 .layouts = static_cast<std::size_t>(field["layouts"].whole(0, INT_MAX)),
                 .watched_seconds = field["watchedSeconds"].real()};
  if (const Field base = field["base"]) row.base_id = read_run_id(base);
  row.explanation = read_explanation(field);
  return row;
}

ComparisonSide read_side(const Field& field) {
  const auto read_library = [](const Field& library) {
    return LibraryFacts{library["path"].text(), library["buildId"].text()};
  };
  return {field["source"].text(), field["plugins"].list(read_plugin_facts),
          field["libraries"].list(read_library)};
}

}  // namespace

ComparisonDocument read_comparison_report(const Field& root) {
  check_format_version(root["formatVersion"]);
  ComparisonDocument report{.paired = root["paired"].flag().value_or(true),
                            .base_side = read_side(root["base"]),
                            .new_side = read_side(root["new"]),
                            .added = root["added"].list(read_run_id),
                            .removed = root["removed"].list(read_run_id),
                            .warnings = root["warnings"].list(read_warning),
                            .invocation = read_invocation_facts(root["benchrun"]),
                            .added_results = root["addedResults"].list(read_entry),
                            .criteria = read_criteria(root["criteria"])};
  const Field fail_on = root["failOn"];
  report.criteria.fail_on = {fail_on["slower"].flag().value_or(true),
                             fail_on["unresolved"].flag().value_or(false),
                             fail_on["removed"].flag().value_or(false)};
  for (Result& result : report.added_results) recompute_primary(result);
  report.bisection = read_bisection(root);
  report.history = read_history(root["history"]);
  report.comparisons = root["comparisons"].required().list(read_comparison);
  return report;
}

}  // namespace benchrun::runner
