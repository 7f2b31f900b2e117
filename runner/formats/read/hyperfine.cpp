#include "analysis/scores.hpp"
#include "formats/read/json_input.hpp"
#include "model/bounds.hpp"

namespace benchrun::runner {
namespace {

// One more run's figure, in the unit that exec gives it. A count has no unit.
void add_figure(Metric& metric, const Field& value, const std::string& unit) {
  const double amount = value.required().real();
  if (!(amount >= 0 && amount < 1e30)) value.refuse("must be a number, and not negative");
  if (metric.raw.empty()) metric.unit = unit.empty() ? "#/op" : convert_unit(1, unit, "B") ? "MiB" : "ns/op";
  if (!convert_unit(1, unit, metric.unit)) value.refuse("has a unit that does not fit it");
  metric.raw.push_back({in_unit(amount, unit, metric.unit)});
}

// Shells report a signal as 128 and more.
int status_in(const Field& code) { return code ? static_cast<int>(code.whole(INT_MIN, INT_MAX)) : 128; }

// Version 1 has a list for each quantity, or only its mean.
void read_lists(const Field& entry, Result& result, std::set<int>& statuses) {
  entry["times"].for_each([&](const Field& time) { add_figure(result.primary, time, "s"); });
  if (result.primary.raw.empty()) add_figure(result.primary, entry["mean"], "s");
  for (const char* label : {command_metric::user, command_metric::system}) {
    if (entry[label]) add_figure(result.secondary[label], entry[label], "s");
  }
  entry["memory_usage_byte"].for_each(
      [&](const Field& peak) { add_figure(result.secondary[command_metric::peak_memory], peak, "B"); });
  entry["exit_codes"].for_each([&](const Field& code) { statuses.insert(status_in(code)); });
}

// Version 2 has an object for each run.
void read_measurements(const Field& entry, Result& result, std::set<int>& statuses) {
  static const std::map<std::string, std::string> labels{
      {"time_user", command_metric::user},
      {"time_system", command_metric::system},
      {"memory_peak_resident", command_metric::peak_memory}};
  entry["measurements"].for_each([&](const Field& run) {
    run["time_wall_clock"]["unit"].required();
    run.for_each_member([&](const std::string& key, const Field& figure) {
      if (key == "exit_code") {
        statuses.insert(status_in(figure));
      } else if (figure && !key.empty()) {
        const std::string& label = labels.contains(key) ? labels.at(key) : key;
        add_figure(key == "time_wall_clock" ? result.primary : result.secondary[label], figure["value"],
                   figure["unit"].text());
      }
    });
  });
  if (result.primary.raw.empty()) entry["measurements"].refuse("holds no run");
}

Result read_command(const Field& entry, bool is_version_2) {
  const std::string command = entry["command"].required().text();
  // A name that hyperfine makes up adds the parameters to the command.
  std::string name = entry["name"].text();
  if (name.empty() || (entry["parameters"] && name.starts_with(command + " ("))) name = command;
  if (name.size() > bounds::name_bytes) entry["command"].refuse("is too long");
  Result result{.id = {.name = name.empty() ? "''" : name, .mode = Mode::ss},
                .plugin = std::make_shared<const PluginFacts>(facts_of_command(command))};
  entry["parameters"].for_each_member([&](const std::string& parameter, const Field& value) {
    result.id.params.emplace_back(parameter, (is_version_2 ? value["value"] : value).scalar_text());
  });
  std::set<int> statuses;
  (is_version_2 ? read_measurements : read_lists)(entry, result, statuses);
  summarize_command(result, statuses);
  return result;
}

// Version 1.20 gives each run the highest peak of all runs so far, so only one above those of the commands
// before it is the command's own. A file does not name its version, but a peak that falls shows a later one.
void drop_inherited_peaks(std::vector<Result>& results) {
  std::vector<double> peaks{0};
  std::vector<Result*> heirs;
  for (Result& result : results) {
    const auto found = result.secondary.find(command_metric::peak_memory);
    if (found == result.secondary.end()) continue;
    if (found->second.raw[0][0] == peaks.back()) heirs.push_back(&result);
    for (const std::vector<double>& run : found->second.raw) peaks.push_back(run[0]);
  }
  if (!std::ranges::is_sorted(peaks)) return;
  for (Result* result : heirs) result->secondary.erase(command_metric::peak_memory);
}

// Names the rows of one command as exec does, with {name} where they differ by that parameter's value.
// Names that differ in more stay as they are.
void restore_placeholders(const std::vector<RunId*>& scan) {
  const NamedValues& params = scan.front()->params;
  std::vector<std::vector<std::string_view>> values(params.size());
  std::vector<std::string_view> rests;
  for (const RunId* id : scan) {
    rests.emplace_back(id->name);
    for (std::size_t i = 0; i < params.size(); ++i) values[i].emplace_back(id->params[i].second);
  }
  const auto take = [&rests](const std::vector<std::string_view>& parts) {
    if (!std::ranges::equal(rests, parts, [](auto rest, auto part) { return rest.starts_with(part); }))
      return false;
    for (std::size_t i = 0; i < rests.size(); ++i) rests[i].remove_prefix(parts[i].size());
    return true;
  };
  const auto take_values = [&take](const std::vector<std::string_view>& parts) {
    return std::ranges::adjacent_find(parts, std::not_equal_to()) != parts.end() && take(parts);
  };
  std::string name;
  while (!std::ranges::all_of(rests, &std::string_view::empty)) {
    const std::string_view letter = rests.front().substr(0, 1);
    if (const auto taken = std::ranges::find_if(values, take_values); taken != values.end()) {
      name += "{" + params[taken - values.begin()].first + "}";
    } else {
      if (letter.empty() || !take(std::vector(rests.size(), letter))) return;
      name += letter;
    }
    if (name.size() > bounds::name_bytes) return;
  }
  for (RunId* id : scan) id->name = name;
}

}  // namespace

std::vector<Result> read_hyperfine(const Field& root) {
  const Field facts = root["metadata"], schema = root["schema_version"];
  std::vector<Result> results;
  bool is_version_2 = false;
  root["results"].for_each([&](const Field& entry) {
    check_run_count(results.size() + 1);
    // Scripts add keys of their own to files of version 1, so the number of the schema alone does not tell.
    is_version_2 = !entry["mean"] && !entry["times"] && (entry["measurements"] || schema);
    if (is_version_2 && schema.whole(1, INT_MAX) > 2) schema.refuse("is above 2; use a newer benchrun");
    Result& result = results.emplace_back(read_command(entry, is_version_2));
    if (!is_version_2 || !facts) return;
    result.invocation = std::make_shared<const InvocationFacts>(
        InvocationFacts{.version = "hyperfine " + facts["hyperfine_version"].text(),
                        .time = facts["start_time"].text(),
                        .host = {.architecture = facts["platform"]["architecture"].text()}});
  });
  if (!is_version_2) drop_inherited_peaks(results);

  // For each set of values, the commands come in the order that they were given in.
  std::map<NamedValues, int> turns;
  std::map<std::pair<int, NamedValues>, std::vector<RunId*>> scans;
  for (Result& result : results) {
    NamedValues names = result.id.params;
    for (auto& [name, value] : names) value.clear();
    scans[{turns[result.id.params]++, names}].push_back(&result.id);
  }
  for (const auto& [command, scan] : scans) restore_placeholders(scan);

  std::map<std::string, int> uses;
  for (Result& result : results) {
    if (const int use = ++uses[key_of(result.id)]; use > 1) result.id.name += fmt::format(" #{}", use);
  }
  return results;
}

}  // namespace benchrun::runner
