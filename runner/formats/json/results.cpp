// The JSON of a run: JMH's keys, and ours under "benchrun".
#include "analysis/scores.hpp"
#include "formats/json/fields.hpp"
#include "formats/write/writers.hpp"
#include "model/jmh_labels.hpp"

namespace benchrun::runner {

// Up to here a double counts exactly.
constexpr std::int64_t most_samples = std::int64_t{1} << 53;

static void fields(const Record& record, Mode& mode) {
  named_field(record, mode, mode_named, "thrpt, avgt, sample or ss");
}

void fields(const Record& record, RunId& id) {
  const auto check = [&record](const std::string& name, const char* key, const char* verb) {
    if (record.reads() && name.size() > bounds::name_bytes)
      record.source()[key].refuse(fmt::format("{} longer than {} bytes", verb, bounds::name_bytes));
  };
  record.required("benchmark", id.name);
  if (record.reads() && id.name.empty()) record.source()["benchmark"].refuse("is empty");
  check(id.name, "benchmark", "is");
  record("params", id.params);
  for (const auto& [name, value] : id.params) check(name, "params", "has a name");
  record.required("mode", id.mode);
  record("threads", id.threads, {1, bounds::threads});
}

static void fields(const Record& record, Failure& failure) {
  record("message", failure.message);
  record("phase", failure.phase);
  record("fork", failure.fork, {.least = INT_MIN});
  record.if_set("signal", failure.signal);
  record.if_set("exitStatus", failure.exit_status);
}

static void fields(const Record& record, Ratio& ratio) {
  record("value", ratio.value);
  record("confidence", ratio.confidence);
  record.if_set("baseline", ratio.baseline);
  record.if_set("note", ratio.note);
  record.if_set("pairs", ratio.pairs);
  record.if_set("notPaired", ratio.not_paired);
}

static void fields(const Record& record, std::vector<std::vector<Bins>>& histograms) {
  std::uint64_t total = 0;
  const auto bin_fields = [&total](const Record& each, Bins::value_type& bin) {
    const auto [value, count] = each.pair();
    fields(value, bin.first);
    fields(count, bin.second, {0, most_samples});
    total += bin.second;
    if (each.reads() && total > most_samples) each.source().refuse("brings the number of samples above 2^53");
  };
  record.list(histograms, [&](const Record& fork, std::vector<Bins>& iterations) {
    fork.list(iterations, [&](const Record& iteration, Bins& bins) { iteration.list(bins, bin_fields); });
  });
}

static void fields(const Record& record, Metric& metric) {
  constexpr std::array<const char*, percentile_ranks.size()> percentile_keys{
      "0.0", "50.0", "90.0", "95.0", "99.0", "99.9", "99.99", "99.999", "99.9999", "100.0"};
  record.required("score", metric.score);
  record("scoreError", metric.error);
  record("scoreConfidence", metric.confidence);
  record("forkError", metric.fork_error);
  for (std::size_t i = 0; i < percentile_keys.size(); ++i)
    record["scorePercentiles"](percentile_keys[i], metric.percentiles[i]);
  record.required("scoreUnit", metric.unit);
  record.if_set("rawDataHistogram", metric.histograms);
  if (metric.histograms.empty()) record("rawData", metric.raw);
}

template <typename Value>
static std::uint64_t iterations_in(const std::vector<std::vector<Value>>& forks) {
  std::uint64_t count = 0;
  for (const auto& fork : forks) count += fork.size();
  return count;
}

// "p0.99", "pauses.p1.00"
static bool names_percentile(std::string_view label) {
  const std::string_view stem = label.substr(0, label.find_last_not_of("0123456789") + 1);
  return stem.ends_with("p0.") || stem.ends_with("p1.");
}

// JMH prints a count but does not save it. Zero means that the file cannot tell.
static std::uint64_t count_as_jmh(const Result& result, const std::string& label, const Metric& metric) {
  const std::uint64_t listed = iterations_in(metric.raw);
  const bool derived = names_percentile(label) || (listed > 2 && std::isnan(metric.confidence[0]));
  if (derived || metric.unit == "---") return 1;
  if (listed == 0) return metric.raw.size();  // one value for each fork, of which none is listed
  if (metric.unit == result.primary.unit) return result.id.mode == Mode::sample ? 0 : listed;
  // An iteration that lacks a profiler's metric counts as a zero, but is not listed.
  return std::max(listed, iterations_in(result.primary.raw) + iterations_in(result.primary.histograms));
}

static void secondary_fields(const Record& record, const Result& result, const std::string& label,
                             Metric& metric) {
  fields(record, metric);
  if (record.reads()) {  // for files that lack the keys below
    metric.count = count_as_jmh(result, label, metric);
    infer_meaning(label, metric);
  }
  if (record.holds("count", true)) record("count", metric.count, {0, most_samples});
  bool higher = metric.better == Better::higher;
  record("higherIsBetter", higher);
  if (record.reads()) metric.better = higher ? Better::higher : Better::lower;
  record("total", metric.is_total);
  // JMH's dashboards expect raw data on every secondary metric.
  if (!record.reads()) record.target().emplace("rawData", Json::array());
}

static void secondaries_field(const Record& entry, Result& result) {
  const Record record = entry["secondaryMetrics"];
  if (record.reads()) {
    const bool from_jmh = !entry.source()["benchrun"]["version"];
    return record.source().for_each_member([&](const std::string& written, const Field& field) {
      std::string label = from_jmh ? current_jmh_label(written, result.id.name) : written;
      if (label.empty() || record.source()[label] || result.secondary.contains(label)) label = written;
      secondary_fields(Record(field), result, label, result.secondary[label] = {});
    });
  }
  std::map<std::string, Json> members;
  for (auto& [label, metric] : result.secondary)
    secondary_fields(Record(members[valid_utf8(label)] = nullptr), result, label, metric);
  record.target() = json_object(members);
}

static void phase_fields(const Record& record, const std::string& phase, IterationFacts& facts) {
  record(phase + "Iterations", facts.count);
  record(phase + "Time", facts.time);
  record(phase + "BatchSize", facts.batch_size, {0, INT64_MAX});
}

static void extra_fields(const Record& record, Result& result) {
  fields(record, result.invocation);
  if (record.reads() || (result.invocation && result.invocation->shard))
    record["shard"]("position", result.position, {0, bounds::runs});
  record.if_set("plugin", result.plugin);
  // JMH does not record it, and a 1 would be a guess.
  if (record.reads() || result.invocation || result.ops_per_invocation != 1)
    record("opsPerInvocation", result.ops_per_invocation, {1, INT64_MAX});
  record.if_set("cold", result.cold);
  record("warmupScores", result.warmup_scores);
  record("cpuNsPerOp", result.cpu_ns_per_op);
  record.if_set("label", result.label);
  if (record.holds("profiles", !result.profiles.empty())) {
    record["profiles"].list(result.profiles, [](const Record& each, NamedValues::value_type& profile) {
      each("profiler", profile.first);
      each("report", profile.second);
    });
  }
  record("warnings", result.warnings);
  record.if_set("forkOperations", result.fork_operations);
  record.if_set("forkSetups", result.primary.fork_setups);
  if (record.holds("criteria", result.criteria != Criteria())) record("criteria", result.criteria);
  record.if_set("limits", result.limits);
  record.if_set("failure", result.failure);
  record.if_set("skipReason", result.skip_reason);
  record.if_set("ratio", result.ratio);
  record.if_set("precision", result.precision);
}

void fields(const Record& record, Result& result) {
  // First, since a newer format may have none of the other keys.
  if (record.source()["benchrun"]) format_version_field(record["benchrun"]);
  // JMH's entries have other keys between those of the identity.
  RunId& id = result.id;
  if (record.reads())
    fields(record, id);
  else
    record.target() = {{"benchmark", id.name}, {"mode", name_of(id.mode)}, {"threads", id.threads}};
  record("forks", result.forks);
  phase_fields(record, "warmup", result.warmup);
  phase_fields(record, "measurement", result.measurement);
  if (!record.reads()) record.if_set("params", result.id.params);
  record.required("primaryMetric", result.primary);
  if (!record.reads() && result.id.mode == Mode::sample)
    record["primaryMetric"].target().emplace("rawDataHistogram", Json::array());
  secondaries_field(record, result);
  if (!record.reads()) format_version_field(record["benchrun"]);
  extra_fields(record["benchrun"], result);
  if (!record.reads()) return;

  if (record.source()["benchrun"]["throughput"]) {
    result.id.mode = Mode::thrpt;
    result.primary = {.fork_setups = result.primary.fork_setups};
    record["benchrun"]("throughput", result.primary);
  }
  infer_meaning("", result.primary);
  for (auto& [label, metric] : result.secondary) {
    // Instructions are counted in forks of their own.
    if (label != icount_label) metric.fork_setups = result.primary.fork_setups;
  }
  record.source()["benchrun"]["addedParams"].for_each([&result](const Field& added) {
    std::erase_if(result.id.params, [name = added.text()](const auto& param) { return param.first == name; });
  });
}

void write_json(std::ostream& out, std::span<const Result> results, Style) {
  write_json_rows(out, Json::array(), [results](const AddRow& add) {
    for (const Result& result : results) add(json_of(result));
  });
}

// The inverse of a throughput, whose errors are as large a share of it.
static Metric as_time(const Result& result) {
  const Metric& rate = result.primary;
  Metric time{.unit = "ns/op", .raw = rate.raw, .score = time_per_op(result, rate.score, "ns")};
  for (std::vector<double>& fork : time.raw) {
    for (double& score : fork) score = time_per_op(result, score, "ns");
  }
  time.error = time.score * rate.error / rate.score;
  time.confidence = {time.score - time.error, time.score + time.error};
  return time;
}

// Dashboards name a series by its benchmark and parameters alone, and take every score for a cost.
void write_dashboard_json(std::ostream& out, std::span<const Result> results, Style) {
  std::map<std::string_view, std::set<Mode>> modes;
  for (const Result& result : results) modes[result.id.name].insert(result.id.mode);
  write_json_rows(out, Json::array(), [&](const AddRow& add) {
    for (const Result& result : results) {
      if (result.failure) continue;  // its partial score would pass for an ordinary one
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
      if (id.mode == Mode::thrpt && convert_unit(1, result.primary.unit, "ops/s")) {
        json["mode"] = name_of(Mode::avgt);
        json["benchrun"]["throughput"] = json_of(result.primary);
        json["primaryMetric"] = json_of(as_time(result));
        add_param("as", "time");  // or it would continue a series of throughputs
      }
      add(json);
    }
  });
}

}  // namespace benchrun::runner
