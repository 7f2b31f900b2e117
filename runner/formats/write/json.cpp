#include "analysis/warning_ids.hpp"
#include "base/text_values.hpp"
#include "formats/json_keys.hpp"
#include "formats/write/json_commits.hpp"
#include "formats/write/json_explanation.hpp"
#include "formats/write/json_output.hpp"
#include "formats/write/writers.hpp"

#include <cmath>
#include <set>

namespace benchrun::runner {
namespace {

using Json = OrderedJson;

Json json_of(double value) { return json_real(value); }

Json json_of(const std::array<double, 2>& ends) { return Json::array({json_of(ends[0]), json_of(ends[1])}); }

Json json_of(const Bins::value_type& bin) { return Json::array({json_of(bin.first), bin.second}); }

Json json_of(const NamedValues& values) {
  std::map<std::string, Json> members;
  for (const auto& [name, value] : values) members[valid_utf8(name)] = value;
  return json_object(members);
}

Json json_of(const Warning& warning) { return {{"id", warning.id}, {"message", warning.message}}; }

Json json_of(const LibraryFacts& library) { return {{"path", library.path}, {"buildId", library.build_id}}; }

Json json_of(const PluginFacts& plugin) {
  Json json{{"path", plugin.path}, {"buildId", plugin.build_id}, {"compiler", plugin.compiler}};
  if (plugin.optimized) json["optimized"] = *plugin.optimized;
  json["sanitizers"] = plugin.sanitizers;
  json["barrierVersion"] = plugin.barrier_version;
  return json;
}

Json json_of(const HostFacts& host) {
  Json json{{"name", host.name},     {"cpu", host.cpu},           {"architecture", host.architecture},
            {"kernel", host.kernel}, {"governor", host.governor}, {"cpus", host.cpus}};
  if (host.cpu_quota) json["cpuQuota"] = json_of(*host.cpu_quota);
  for (const CacheFacts& cache : host.caches) {
    json["caches"].push_back(
        Json{{"type", cache.type}, {"level", cache.level}, {"size", cache.bytes}, {"cpus", cache.cpus}});
  }
  return json;
}

Json json_of(const InvocationFacts& facts) {
  Json json{{"version", facts.version}, {"time", facts.time}, {"seed", facts.seed}};
  json["tags"] = json_of(facts.tags);
  if (facts.shard) json["shard"] = {{"index", facts.shard->index}, {"count", facts.shard->count}};
  json["host"] = json_of(facts.host);
  if (!facts.selection.digest.empty())
    json["selection"] = {{"runs", facts.selection.runs}, {"digest", facts.selection.digest}};
  return json;
}

Json json_of(const Criteria& criteria) {
  return {{"strict", criteria.strict}, {"failOnError", criteria.fail_on_error}};
}

Json json_of(const FailOn& fail_on) {
  return {{"slower", fail_on.slower}, {"unresolved", fail_on.unresolved}, {"removed", fail_on.removed}};
}

Json json_of(const AppliedLimit& limit) {
  Json json{{"place", limit.place},
            {limit.is_upper ? "atMost" : "atLeast", json_of(limit.bound)},
            {"unit", limit.unit}};
  if (!limit.metric.empty()) json["metric"] = limit.metric;
  if (!limit.mismatch.empty()) json["mismatch"] = limit.mismatch;
  return json;
}

Json json_of(const RunId& id) {
  return {{"benchmark", id.name},
          {"params", json_of(id.params)},
          {"mode", name_of(id.mode)},
          {"threads", id.threads}};
}

Json json_of(const Ratio& ratio) {
  Json json{{"value", json_of(ratio.value)}, {"confidence", json_of(ratio.confidence)}};
  if (ratio.baseline) json["baseline"] = json_of(*ratio.baseline);
  if (!ratio.note.empty()) json["note"] = ratio.note;
  return json;
}

Json json_of(const PairReading& pair) {
  Json json{{"baseScore", json_of(pair.base_score)},
            {"newScore", json_of(pair.new_score)},
            {"medianLogRatio", json_of(pair.median_log_ratio)},
            {"totalLogRatio", json_of(pair.total_log_ratio)}};
  if (pair.layout) json["layout"] = *pair.layout;
  if (pair.setup) json["setup"] = *pair.setup;
  if (!std::isnan(pair.long_log_ratio)) {
    json["long"] = {{"baseScore", json_of(pair.long_base_score)},
                    {"logRatio", json_of(pair.long_log_ratio)},
                    {"error", json_of(pair.long_error)}};
  }
  return json;
}

Json json_of(const Result& result);

template <typename Item>
Json json_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json json_of(const Metric& metric) {
  Json json{{"score", json_of(metric.score)},
            {"scoreError", json_of(metric.error)},
            {"scoreConfidence", json_of(metric.confidence)},
            {"forkError", json_of(metric.fork_error)}};
  Json& percentiles = json["scorePercentiles"];
  for (std::size_t i = 0; i < percentile_keys.size(); ++i) {
    percentiles[percentile_keys[i]] = json_of(metric.percentiles[i]);
  }
  json["scoreUnit"] = metric.unit;
  if (metric.histograms.empty()) {
    json["rawData"] = json_of(metric.raw);
  } else {
    json["rawDataHistogram"] = json_of(metric.histograms);
  }
  return json;
}

Json secondaries_of(const Result& result) {
  std::map<std::string, Json> members;
  for (const auto& [label, metric] : result.secondary) {
    Json& json = members[valid_utf8(label)] = json_of(metric);
    json["count"] = metric.count;
    json["higherIsBetter"] = metric.better == Better::higher;
    json["total"] = metric.is_total;
    // JMH's dashboards expect raw data on every secondary metric.
    json.emplace("rawData", Json::array());
  }
  return json_object(members);
}

Json extras_of(const Result& result) {
  Json json{{"formatVersion", format_version}};
  if (result.invocation) json.update(json_of(*result.invocation));
  if (json.contains("shard")) json["shard"]["position"] = result.position;
  if (result.plugin) json["plugin"] = json_of(*result.plugin);
  // JMH does not record it, and a 1 would be a guess.
  if (result.invocation || result.ops_per_invocation != 1)
    json["opsPerInvocation"] = result.ops_per_invocation;
  if (result.cold) json["cold"] = true;
  json["warmupScores"] = json_of(result.warmup_scores);
  json["cpuNsPerOp"] = json_of(result.cpu_ns_per_op);
  if (!result.label.empty()) json["label"] = result.label;
  for (const auto& [profiler, report] : result.profiles) {
    json["profiles"].push_back(Json{{"profiler", profiler}, {"report", report}});
  }
  json["warnings"] = json_of(result.warnings);
  if (!result.fork_operations.empty()) json["forkOperations"] = json_of(result.fork_operations);
  if (!result.primary.fork_setups.empty()) json["forkSetups"] = result.primary.fork_setups;
  if (result.criteria != Criteria()) json["criteria"] = json_of(result.criteria);
  if (!result.limits.empty()) json["limits"] = json_of(result.limits);
  if (const auto& failure = result.failure) {
    json["failure"] = {{"message", failure->message}, {"phase", failure->phase}, {"fork", failure->fork}};
  }
  if (result.skip_reason) json["skipReason"] = *result.skip_reason;
  if (result.ratio) json["ratio"] = json_of(*result.ratio);
  if (result.precision) json["precision"] = json_of(*result.precision);
  return json;
}

void add_phase(Json& json, const std::string& phase, const IterationFacts& facts) {
  json[phase + "Iterations"] = facts.count;
  json[phase + "Time"] = facts.time;
  json[phase + "BatchSize"] = facts.batch_size;
}

Json json_of(const Result& result) {
  Json json{{"benchmark", result.id.name},
            {"mode", name_of(result.id.mode)},
            {"threads", result.id.threads},
            {"forks", result.forks}};
  add_phase(json, "warmup", result.warmup);
  add_phase(json, "measurement", result.measurement);
  if (!result.id.params.empty()) json["params"] = json_of(result.id.params);
  Json& primary = json["primaryMetric"] = json_of(result.primary);
  if (result.id.mode == Mode::sample) primary.emplace("rawDataHistogram", Json::array());
  json["secondaryMetrics"] = secondaries_of(result);
  json["benchrun"] = extras_of(result);
  return json;
}

Json json_of(const ComparisonSide& side) {
  return {
      {"source", side.source}, {"plugins", json_of(side.plugins)}, {"libraries", json_of(side.libraries)}};
}

Json json_of(const Comparison& row) {
  Json json = json_of(row.id);
  if (row.base_id) json["base"] = json_of(*row.base_id);
  if (!row.metric.empty()) json["metric"] = row.metric;
  json["verdict"] = name_of(row.verdict);
  json["change"] = json_of(row.change);
  json["changeConfidence"] = json_of(row.change_confidence);
  json["threshold"] = json_of(row.threshold);
  json["basis"] = row.basis;
  json["baseScore"] = json_of(row.base_score);
  json["newScore"] = json_of(row.new_score);
  json["scoreUnit"] = row.unit;
  if (row.layouts > 0) json["layouts"] = row.layouts;
  if (!std::isnan(row.watched_seconds)) json["watchedSeconds"] = json_of(row.watched_seconds);
  if (!row.note.empty()) json["note"] = row.note;
  if (!row.failed_side.empty()) json["failedSide"] = row.failed_side;
  json["warnings"] = json_of(row.warnings);
  if (!row.limits.empty()) json["limits"] = json_of(row.limits);
  if (row.explanation) add_keys(json, *row.explanation);
  json["pairs"] = json_of(row.pairs);
  return json;
}

template <typename Rows>
void write_document(std::ostream& out, const Json& document, const Rows& rows) {
  write_json_rows(out, document, [&rows](const AddRow& add) {
    for (const auto& row : rows) add(json_of(row));
  });
}

}  // namespace

void write_json(std::ostream& out, std::span<const Result> results, Style) {
  write_document(out, Json::array(), results);
}

// Dashboards name a series by its benchmark and parameters alone.
void write_dashboard_json(std::ostream& out, std::span<const Result> results, Style) {
  std::map<std::string_view, std::set<Mode>> modes;
  for (const Result& result : results) modes[result.id.name].insert(result.id.mode);
  write_json_rows(out, Json::array(), [&](const AddRow& add) {
    for (const Result& result : results) {
      Json json = json_of(result);
      const auto add_param = [&json](std::string name, std::string_view value) {
        while (json["params"].contains(name)) name += '\'';
        json["params"][name] = value;
        json["benchrun"]["addedParams"].push_back(name);
      };
      const RunId& id = result.id;
      const std::string threads = std::to_string(id.threads);
      if (modes[id.name].size() > 1) add_param("mode", name_of(id.mode));
      if (id.threads != 1 && !id.name.ends_with("/threads:" + threads)) add_param("threads", threads);
      add(json);
    }
  });
}

void write_json(std::ostream& out, const ComparisonDocument& report, Style) {
  Json json{{"formatVersion", format_version},
            {"paired", report.paired},
            {"base", json_of(report.base_side)},
            {"new", json_of(report.new_side)},
            {"warnings", json_of(report.warnings)}};
  if (report.invocation) json["benchrun"] = json_of(*report.invocation);
  json["criteria"] = json_of(report.criteria);
  json["failOn"] = json_of(report.criteria.fail_on);
  json["added"] = json_of(report.added);
  json["addedResults"] = json_of(report.added_results);
  json["removed"] = json_of(report.removed);
  if (report.bisection)
    add_keys(json, *report.bisection, !has_warning(report.warnings, warning_id::unfinished));
  if (report.history) add_keys(json, *report.history);
  json["comparisons"] = Json::array();  // must be the last key
  write_document(out, json, report.comparisons);
}

}  // namespace benchrun::runner
