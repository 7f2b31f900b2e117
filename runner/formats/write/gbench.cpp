#include "analysis/warnings.hpp"
#include "formats/gbench_keys.hpp"
#include "formats/write/writers.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

// From MeasureProcessCPUTime().
constexpr const char* process_cpu_time = "process_cpu_time";

std::string run_name(const RunId& id) {
  std::string name = id.name;
  for (const auto& [parameter, value] : id.params) name += "/" + parameter + ":" + value;
  if (id.mode != default_mode_of_gbench(id.name)) (name += "/mode:") += name_of(id.mode);
  const bool says_threads = id.name.find("/threads:") != std::string::npos;
  if (id.threads != 1 && !says_threads) name += "/threads:" + std::to_string(id.threads);
  return name;
}

// The benchmark's own, since compare.py drops a row whose two sides differ in it.
std::string time_unit(const Result& result) {
  const std::string unit = result.primary.unit.substr(0, result.primary.unit.find('/'));
  return is_gbench_time_unit(unit) ? unit : "ns";
}

// Empty unless every time is a number, which is all that this format can hold.
std::vector<double> fork_times(const Result& result) {
  std::vector<double> times = fork_means(result.primary);
  if (times.empty()) times.push_back(result.primary.score);
  for (double& time : times) time = time_per_op(result, time, time_unit(result));
  return std::isfinite(stats::Sample(times).mean()) ? times : std::vector<double>();
}

// The score stands for a fork of which nothing is listed.
double value_in(const Result& result, const Metric& metric, std::size_t fork) {
  const double value = score_in_fork(result, metric, fork);
  return std::isnan(value) ? metric.score : value;
}

Json counters_of(const Result& result, std::size_t fork) {
  std::map<std::string, Json> counters;
  for (const auto& [label, metric] : result.secondary) {
    const double value = value_in(result, metric, fork);
    if (!std::isfinite(value) || label == process_cpu_time) continue;
    counters[valid_utf8(is_gbench_key(label) ? std::string(counter_prefix) + label : label)] = value;
    for (const GbenchRate& rate : gbench_rates) {
      if (label == rate.label && metric.unit == rate.unit) counters.emplace(rate.key, value);
    }
  }
  return json_object(counters);
}

Json entry_of(const Result& result, std::size_t repetitions, double real_time, double cpu_ns) {
  const std::string name = run_name(result.id);
  const std::string unit = time_unit(result);
  Json entry{{"name", name},
             {"run_name", name},
             {"run_type", "iteration"},
             {"repetitions", repetitions},
             {"threads", result.id.threads},
             {"iterations", result.measurement.count},
             {"real_time", real_time},
             {"cpu_time", std::isfinite(cpu_ns) ? in_unit(cpu_ns, "ns", unit) : real_time},
             {"time_unit", unit}};
  if (!result.label.empty()) entry["label"] = result.label;
  return entry;
}

Json keys_of_mean(const Result& result) {
  Json keys{{"name", run_name(result.id) + "_mean"}, {"run_type", "aggregate"}, {"aggregate_name", "mean"}};
  keys["aggregate_unit"] = "time";
  const Ratio ratio = result.ratio.value_or(Ratio());
  if (!ratio.baseline || !std::isfinite(ratio.value)) return keys;
  // An object, since readers take every number in an entry for a counter.
  Json& baseline = keys["baseline"] = {{"name", run_name(*ratio.baseline)}, {"ratio", ratio.value}};
  if (std::isfinite(ratio.confidence[0] + ratio.confidence[1])) baseline["confidence"] = ratio.confidence;
  if (!ratio.note.empty()) baseline["note"] = ratio.note;
  return keys;
}

void write_run(const AddRow& add, const Result& result) {
  const std::vector<double> times = fork_times(result);
  const double mean = stats::Sample(times).mean();
  const auto process = result.secondary.find(process_cpu_time);
  // The entry after the last fork's is their mean.
  for (std::size_t fork = 0; fork <= times.size() && !times.empty(); ++fork) {
    const bool is_mean = fork == times.size();
    const std::size_t source = is_mean ? SIZE_MAX : fork;
    const double time = is_mean ? mean : times[fork];
    // A thread's CPU time is known for the run only. Repeating one value would make any U test on it
    // significant.
    Json entry = entry_of(result, times.size(), time,
                          process != result.secondary.end() ? value_in(result, process->second, source)
                                                            : result.cpu_ns_per_op * time / mean);
    entry.update(is_mean ? keys_of_mean(result) : Json{{"repetition_index", fork}});
    entry.update(counters_of(result, source));
    add(entry);
  }
  if (!times.empty() && !result.failure && !result.skip_reason) return;
  Json entry = entry_of(result, 1, 0, 0);
  entry["iterations"] = 0;
  const bool is_skip = result.skip_reason && !result.failure;
  entry[is_skip ? "skipped" : "error_occurred"] = true;
  entry[is_skip ? "skip_message" : "error_message"] =
      result.failure ? status_text(result) : result.skip_reason.value_or("no finite time per operation");
  add(entry);
}

Json context_of(std::span<const Result> results) {
  // Some readers insist on the list of caches.
  Json context{{"json_schema_version", 1}, {"caches", Json::array()}};
  if (results.empty()) return context;
  if (const auto& facts = results.front().invocation) {
    context["date"] = facts->time;
    context["host_name"] = facts->host.name;
    context["num_cpus"] = facts->host.cpus;
    context["library_version"] = "benchrun " + facts->version;
    if (!facts->host.governor.empty()) context["cpu_scaling_enabled"] = facts->host.governor != "performance";
    std::vector<CacheFacts> caches = facts->host.caches;
    gbench_caches_field(Record(context), caches);
    for (const auto& [name, value] : facts->tags) {
      if (!is_gbench_context_key(name)) context[valid_utf8(name)] = value;
    }
    std::vector<Warning> gaps;
    for (const Result& result : results)
      std::ranges::copy_if(result.warnings, std::back_inserter(gaps), tells_of_missing_rows);
    context["benchrun"] = {{"host", json_of(facts->host)}, {"warnings", json_of(gaps)}};
  }
  if (const auto& plugin = results.front().plugin) context["executable"] = plugin->path;
  return context;
}

}  // namespace

void write_gbench(std::ostream& out, std::span<const Result> results, Style) {
  write_json_rows(out, {{"context", context_of(results)}, {"benchmarks", Json::array()}},
                  [&](const AddRow& add) {
                    for (const Result& result : results) write_run(add, result);
                  });
}

}  // namespace benchrun::runner
