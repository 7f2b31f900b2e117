#include "analysis/summary.hpp"
#include "base/text.hpp"
#include "formats/read/json_input.hpp"
#include "model/bounds.hpp"
#include "model/result.hpp"

namespace benchrun::runner {
namespace {

constexpr const char* command_time_unit = "ns/op";

double amount_of(const Field& field) {
  const double amount = field.required().real();
  if (!(amount >= 0 && amount < 1e30)) field.refuse("must be a number, and not negative");
  return amount;
}

Metric metric_of(const Field& list, const char* unit, double scale, Pooling pooling) {
  Metric metric{.unit = unit};
  list.for_each([&](const Field& value) { metric.raw.push_back({scale * amount_of(value)}); });
  summarize(metric, pooling);
  return metric;
}

Metric mean_of(const Field& seconds) {
  return {.unit = command_time_unit, .score = 1e9 * amount_of(seconds), .count = 1};
}

// Runs that --ignore-failure let pass. A signal leaves no exit code, or one of 128 and more.
std::string label_of(const Field& exit_codes) {
  std::size_t failed = 0;
  exit_codes.for_each(
      [&failed](const Field& code) { failed += !code || code.whole(INT_MIN, INT_MAX) != 0 ? 1 : 0; });
  return failed == 0 ? "" : "exit status not 0 in " + with_count(failed, "run");
}

Result read_command(const Field& entry) {
  const std::string command = entry["command"].required().text();
  if (command.size() > bounds::name_bytes) entry["command"].refuse("is too long");
  Result result{.id = {.name = command.empty() ? "''" : command, .mode = Mode::ss},
                .warmup = {.time = "single-shot"},
                .measurement = {.count = 1, .time = "single-shot"},
                .primary = metric_of(entry["times"], command_time_unit, 1e9, Pooling::mean),
                .label = label_of(entry["exit_codes"]),
                .plugin = std::make_shared<const PluginFacts>(facts_of_command(command))};
  if (result.primary.raw.empty()) result.primary = mean_of(entry["mean"]);
  result.had_failing_runs = !result.label.empty();
  result.forks = static_cast<int>(result.primary.count);
  entry["parameters"].for_each_member([&result](const std::string& name, const Field& value) {
    result.id.params.emplace_back(name, value.scalar_text());
  });
  std::sort(result.id.params.begin(), result.id.params.end());
  for (const char* label : {command_metric::user, command_metric::system}) {
    if (entry[label]) result.secondary[label] = mean_of(entry[label]);
  }
  if (const Field memory = entry["memory_usage_byte"])
    result.secondary[command_metric::peak_memory] = metric_of(memory, "MiB", 0x1p-20, Pooling::max);
  return result;
}

}  // namespace

std::vector<Result> read_hyperfine(const Field& root) {
  std::vector<Result> results;
  std::map<std::string, int> uses;
  root["results"].for_each([&](const Field& entry) {
    check_run_count(results.size() + 1);
    RunId& id = results.emplace_back(read_command(entry)).id;
    if (const int use = ++uses[key_of(id)]; use > 1) id.name += fmt::format(" #{}", use);
  });
  return results;
}

}  // namespace benchrun::runner
