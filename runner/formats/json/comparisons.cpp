// The JSON of a comparison, with its explanations, bisection or history.
#include "analysis/scores.hpp"
#include "formats/json/fields.hpp"
#include "formats/write/writers.hpp"

namespace benchrun::runner {

constexpr std::int64_t most_commits = 1'000'000'000;

static void fields(const Record& record, FunctionChange& function) {
  record("name", function.name);
  record("change", function.change);
  record("baseNs", function.base_ns);
  record("newNs", function.new_ns);
  record.if_set("file", function.file);
  if (record.reads() || !function.file.empty()) record("line", function.line);
  record.if_set("callee", function.callee);
  record.if_set("caller", function.caller);
  if (record.reads() || !function.caller.empty()) record("inlined", function.inlined);
  record.if_set("note", function.note);
}

static void fields(const Record& record, MeasureChange& measure) {
  record("name", measure.name);
  record("unit", measure.unit);
  record("base", measure.base);
  record("new", measure.candidate);
  record("moved", measure.moved);
}

static void fields(const Record& record, Explanation& explanation) {
  record("sentence", explanation.sentence);
  record("functions", explanation.functions);
  record("measures", explanation.measures);
  record("missing", explanation.missing);
  record("samples", explanation.samples);
  std::int64_t deepest = 0;
  record["calls"].list(explanation.calls, [&deepest](const Record& each, CallNode& node) {
    each("name", node.name);
    each("depth", node.depth, {0, deepest});
    each("baseNs", node.base_ns);
    each("newNs", node.new_ns);
    deepest = static_cast<std::int64_t>(node.depth) + 1;
  });
}

static void explanation_fields(const Record& record, std::shared_ptr<const Explanation>& explanation) {
  std::string why_omitted = explanation ? explanation->why_omitted : "";
  if (why_omitted.empty()) record.if_set("explanation", explanation);
  record.if_set("notExplained", why_omitted);
  if (!explanation && !why_omitted.empty())
    explanation = std::make_shared<Explanation>(Explanation{.why_omitted = why_omitted});
}

static void fields(const Record& record, PairReading& pair) {
  record("baseScore", pair.base_score);
  record("newScore", pair.new_score);
  record("medianLogRatio", pair.median_log_ratio);
  record("totalLogRatio", pair.total_log_ratio);
  record.if_set("layout", pair.layout);
  record.if_set("setup", pair.setup);
  if (!record.holds("long", !std::isnan(pair.long_log_ratio))) return;
  record["long"]("baseScore", pair.long_base_score);
  record["long"]("logRatio", pair.long_log_ratio);
  record["long"]("error", pair.long_error);
}

static void fields(const Record& record, Verdict& verdict) {
  named_field(record, verdict, verdict_named,
              "failed, slower, unresolved, faster, same, skipped or unaffected");
}

static void fields(const Record& record, Acceptance& accepted) {
  record("bound", accepted.bound);
  record("reason", accepted.reason);
}

static void fields(const Record& record, MemoryUse& use) {
  record("allocations", use.allocations);
  record("bytes", use.bytes);
  record("growth", use.growth);
}

static void fields(const Record& record, MemoryComparison& memory) {
  record("base", memory.base);
  record("new", memory.candidate);
  record("change", memory.change);
  record.if_set("leaks", memory.leaks);
  record.if_set("accepted", memory.accepted);
  record.if_set("finding", memory.finding);
  record.if_set("function", memory.place.function);
  record.if_set("file", memory.place.file);
  record.if_set("line", memory.place.line);
}

static void fields(const Record& record, Comparison& row) {
  fields(record, row.id);
  record.if_set("base", row.base_id);
  record.if_set("metric", row.metric);
  record.required("verdict", row.verdict);
  record("change", row.change);
  record("changeConfidence", row.change_confidence);
  record("threshold", row.threshold);
  record("basis", row.basis);
  record("baseScore", row.base_score);
  record("newScore", row.new_score);
  record("scoreUnit", row.unit);
  record.if_set("layouts", row.layouts);
  record.if_set("watchedSeconds", row.watched_seconds);
  record.if_set("note", row.note);
  record.if_set("failedSide", row.failed_side);
  record.if_set("setAside", row.is_set_aside);
  record.if_set("newlySkipped", row.is_newly_skipped);
  record.if_set("accepted", row.accepted);
  record.if_set("memory", row.memory);
  record("warnings", row.warnings);
  record.if_set("limits", row.limits);
  explanation_fields(record, row.explanation);
  record("pairs", row.pairs);
}

static void fields(const Record& record, Commit& commit) {
  record("commit", commit.hash);
  record("subject", commit.subject);
}

static void fields(const Record& record, Change& change) {
  record("change", change.fraction);
  record("changeConfidence", change.confidence);
}

static void fields(const Record& record, RangeChange& found) {
  fields(record, found.to);
  record("since", found.from.hash);
  fields(record, found.id);
  record.if_set("metric", found.metric);
  fields(record, found.change);
  record.if_set("untested", found.untested);
  record.if_set("reason", found.reason);
}

static void fields(const Record& record, Bisection& bisection) {
  record("culprits", bisection.culprits);
  record("gradual", bisection.gradual);
  record("unresolvedRanges", bisection.unresolved);
  record.if_set("otherSteps", bisection.other_steps);
  record("skippedCommits", bisection.skipped);
  record("builds", bisection.builds, {0, most_commits});
}

static void fields(const Record& record, HistoryPoint& point) {
  fields(record, point.commit);
  if (record.reads()) point.label = to_text(point.commit);
  record("commits", point.commits, {1, most_commits});
  record.if_set("fault", point.fault);
}

static void fields(const Record& record, History& history) {
  record("points", history.points);
  if (record.reads() && history.points.empty()) record.source().refuse("has no points");
  const auto value_fields = [&history](const Record& each, HistoryValue& value) {
    each("point", value.point, {0, std::ssize(history.points) - 1});
    each("score", value.score);
    each("verdict", value.verdict);
    fields(each, value.change);
    each.if_set("step", value.step);
    each.if_set("unresolvedStep", value.open_step);
    each.if_set("reason", value.reason);
  };
  record["series"].list(history.series, [&value_fields](const Record& each, HistorySeries& series) {
    fields(each, series.id);
    each.if_set("metric", series.metric);
    each("scoreUnit", series.unit);
    each["values"].list(series.values, value_fields);
    if (each.reads() && series.values.empty()) each.source().refuse("has no values");
  });
}

static void fields(const Record& record, LibraryFacts& library) {
  record("path", library.path);
  record("buildId", library.build_id);
}

static void fields(const Record& record, ComparisonSide& side) {
  record("source", side.source);
  record("plugins", side.plugins);
  record("libraries", side.libraries);
}

static void fields(const Record& record, ChangedFunction& function) {
  record("name", function.name);
  record("file", function.file);
  record("line", function.line);
  NamedValues runs(function.runs.begin(), function.runs.end());
  std::set<std::string> distinct;
  for (const auto& [run, name] : runs) distinct.insert(name);
  if (!record.reads()) record.target()["benchmarks"] = distinct;
  record("runs", runs);
  if (record.reads()) function.runs.insert(runs.begin(), runs.end());
}

static void fields(const Record& record, FailOn& fail_on) {
  record("slower", fail_on.slower);
  record("unresolved", fail_on.unresolved);
  record("removed", fail_on.removed);
  record.if_set("skipped", fail_on.skipped);
  record.if_set("memory", fail_on.memory);
}

void fields(const Record& record, ComparisonDocument& report) {
  format_version_field(record);
  record("paired", report.paired);
  record.if_set("gate", report.is_gate);
  record("base", report.base_side);
  record("new", report.new_side);
  record("warnings", report.warnings);
  record.if_set("benchrun", report.invocation);
  record("criteria", report.criteria);
  record("failOn", report.criteria.fail_on);
  record("added", report.added);
  record("addedResults", report.added_results);
  record("removed", report.removed);
  if (!record.reads() && report.bisection && !has_warning(report.warnings, warning_id::unfinished))
    record.target()["outcome"] = report.bisection->outcome();
  if (record.holds("culprits", true)) fields(record, report.bisection);
  record.if_set("history", report.history);
  if (record.holds("changedFunctions", report.changed.has_value())) {
    if (record.reads()) report.changed.emplace();
    record("changedFunctions", report.changed->list);
    record.if_set("unwatched", report.changed->unwatched);
  }
  if (!record.reads()) return;  // the rows are written one by one

  record.required("comparisons", report.comparisons);
  for (Result& result : report.added_results) recompute_primary(result);
}

void write_json(std::ostream& out, const ComparisonDocument& report, Style) {
  Json document = json_of(report);
  document["comparisons"] = Json::array();
  write_json_rows(out, document, [&report](const AddRow& add) {
    for (const Comparison& row : report.comparisons) add(json_of(row));
  });
}

}  // namespace benchrun::runner
