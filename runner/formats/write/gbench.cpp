#include <cmath>
#include <numeric>

#include "analysis/summary.hpp"
#include "analysis/units.hpp"
#include "base/text_values.hpp"
#include "formats/table/parts.hpp"
#include "formats/write/json_output.hpp"
#include "formats/write/writers.hpp"

namespace benchrun::runner {
namespace {

using Json = OrderedJson;

std::string run_name(const RunId& id) {
  std::string name = id.name;
  for (const auto& [parameter, value] : id.params) name += "/" + parameter + ":" + value;
  if (id.mode != Mode::avgt) (name += "/mode:") += name_of(id.mode);
  const bool says_threads = id.name.find("/threads:") != std::string::npos;
  if (id.threads != 1 && !says_threads) name += "/threads:" + std::to_string(id.threads);
  return name;
}

// What one thread takes for one operation. Always in nanoseconds, since compare.py converts no units.
double nanoseconds_per_op(const Result& result, double score) {
  const std::string& unit = result.primary.unit;
  if (const auto rate = convert_unit(score, unit, "ops/s")) return 1e9 * result.id.threads / *rate;
  return convert_unit(score, unit, "ns/op").value_or(not_a_number);
}

// Empty unless every time is a number, which is all that this format can hold.
std::vector<double> fork_times(const Result& result) {
  std::vector<double> times = fork_means(result.primary);
  if (times.empty()) times.push_back(result.primary.score);
  for (double& time : times) {
    time = nanoseconds_per_op(result, time);
    if (!std::isfinite(time)) return {};
  }
  return times;
}

Json entry_of(const Result& result, std::size_t repetitions, double real_time, double cpu_time) {
  const std::string name = run_name(result.id);
  Json entry{{"name", name},
             {"run_name", name},
             {"run_type", "iteration"},
             {"repetitions", repetitions},
             {"threads", result.id.threads},
             {"iterations", result.measurement.count},
             {"real_time", real_time},
             {"cpu_time", std::isfinite(cpu_time) ? cpu_time : real_time},
             {"time_unit", "ns"}};
  if (!result.label.empty()) entry["label"] = result.label;
  return entry;
}

Json unmeasured_entry(const Result& result) {
  Json entry = entry_of(result, 1, 0, 0);
  entry["iterations"] = 0;
  if (result.skip_reason && !result.failure) {
    entry["skipped"] = true;
    entry["skip_message"] = *result.skip_reason;
  } else {
    entry["error_occurred"] = true;
    entry["error_message"] = result.failure ? status_text(result) : "no finite time per operation";
  }
  return entry;
}

void write_mean(const AddRow& add, const Result& result, Json entry) {
  entry["name"] = run_name(result.id) + "_mean";
  entry["run_type"] = "aggregate";
  entry["aggregate_name"] = "mean";
  entry["aggregate_unit"] = "time";
  std::map<std::string, Json> counters;
  for (const auto& [label, metric] : result.secondary) {
    const bool taken = entry.contains(label) || label == "label";
    if (std::isfinite(metric.score)) counters[valid_utf8(taken ? "counter." + label : label)] = metric.score;
  }
  entry.update(json_object(counters));
  add(entry);
}

void write_run(const AddRow& add, const Result& result) {
  const std::vector<double> times = fork_times(result);
  const auto forks = static_cast<double>(times.size());
  const double mean = std::accumulate(times.begin(), times.end(), 0.0,
                                      [forks](double sum, double time) { return sum + time / forks; });
  for (std::size_t fork = 0; fork < times.size(); ++fork) {
    // CPU time is known for the run only. Repeating one value would make any U test on it significant.
    Json entry = entry_of(result, times.size(), times[fork], result.cpu_ns_per_op * times[fork] / mean);
    entry["repetition_index"] = fork;
    add(entry);
  }
  if (!times.empty()) write_mean(add, result, entry_of(result, times.size(), mean, result.cpu_ns_per_op));
  if (times.empty() || result.failure || result.skip_reason) add(unmeasured_entry(result));
}

Json context_of(std::span<const Result> results) {
  Json context{{"json_schema_version", 1}};
  if (results.empty()) return context;
  if (const auto& facts = results.front().invocation) {
    context["date"] = facts->time;
    context["host_name"] = facts->host.name;
    context["num_cpus"] = facts->host.cpus;
    context["library_version"] = "benchrun " + facts->version;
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
