#include <boost/algorithm/string.hpp>

#include "analysis/scores.hpp"
#include "formats/gbench_keys.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

// The entries of one benchmark.
struct Entries {
  std::vector<Field> repetitions;
  std::map<std::string, Field> aggregates;

  const Field& first() const {
    return repetitions.empty() ? aggregates.begin()->second : repetitions.front();
  }
};

// Before 1.5, only the end of its name marks an aggregate, and each benchmark that has one has a deviation.
std::pair<std::string, std::string> run_and_aggregate(const Field& entry,
                                                      const std::set<std::string>& names) {
  const std::string name = entry["name"].text();
  if (const Field run = entry["run_name"]) return {run.text(), entry["aggregate_name"].text()};
  const std::size_t last = name.rfind('_');
  const bool is_aggregate = last != std::string::npos && names.contains(name.substr(0, last) + "_stddev") &&
                            !names.contains(name + "_stddev");
  return is_aggregate ? std::pair(name.substr(0, last), name.substr(last + 1))
                      : std::pair(name, std::string());
}

// In the order of registration. A name that was registered again gets "#2", as it does under benchrun.
std::vector<std::pair<std::string, Entries>> by_benchmark(const Field& list) {
  std::set<std::string> names;
  list.for_each([&names](const Field& entry) { names.insert(entry["name"].required().text()); });
  std::map<std::tuple<std::int64_t, std::int64_t, std::size_t>, std::pair<std::string, Entries>> found;
  std::map<std::string, std::size_t> positions;
  std::map<std::pair<std::string, std::string>, std::size_t> occurrences;
  list.for_each([&](const Field& entry) {
    if (entry["big_o"] || (entry["rms"] && !entry["real_time"])) return;
    const auto [name, aggregate] = run_and_aggregate(entry, names);
    if (name.empty() || name.size() > bounds::name_bytes) entry["name"].refuse("is empty or too long");
    // Before 1.5.4 nothing numbers the benchmarks, but no benchmark has the same entry twice.
    const std::string part = aggregate + entry["repetition_index"].scalar_text();
    const bool is_unique = !part.empty() || !(names.contains(name + "_mean") || entry["error_occurred"]);
    const std::size_t copy = is_unique && !entry["family_index"] ? occurrences[{name, part}]++ : 0;
    const std::size_t position =
        positions.try_emplace(fmt::format("{} {}", copy, name), positions.size()).first->second;
    auto& [its_name, entries] = found[{entry["family_index"].whole(0, INT64_MAX),
                                       entry["per_family_instance_index"].whole(0, INT64_MAX), position}];
    its_name = name;
    check_run_count(found.size());
    if (aggregate.empty())
      entries.repetitions.push_back(entry);
    else
      entries.aggregates.emplace(aggregate, entry);
  });
  std::vector<std::pair<std::string, Entries>> benchmarks;
  std::map<std::string, int> uses;
  for (auto& [key, benchmark] : found) {
    if (const int use = ++uses[benchmark.first]; use > 1) benchmark.first += fmt::format("#{}", use);
    benchmarks.push_back(std::move(benchmark));
  }
  return benchmarks;
}

// Before 1.5, only the name gives the threads, and a key of that name is a counter.
bool is_counter(const Field& entry, const std::string& key) {
  return !is_gbench_key(key) || (!entry["run_name"] && (key == "threads" || key == "repetitions"));
}

int thread_count(const std::string& name, const Field& entry) {
  constexpr std::string_view mark = "/threads:";
  const std::string last = name.substr(std::min(name.rfind('/'), name.size()));
  int threads = 1;
  if (last.starts_with(mark)) std::from_chars(&last[mark.size()], last.data() + last.size(), threads);
  if (threads < 1 || threads > bounds::threads) threads = 1;
  return is_counter(entry, "threads") ? threads
                                      : static_cast<int>(entry["threads"].whole(1, bounds::threads, threads));
}

std::string unit_of(const Field& entry) {
  const Field unit = entry["time_unit"];
  if (unit && !is_gbench_time_unit(unit.text())) unit.refuse("must be ns, us, ms or s");
  return unit ? unit.text() + "/op" : "ns/op";
}

// What one entry says, by the label that benchrun gives the same figure. The score has the empty label.
std::map<std::string, Metric> figures_of(const Field& entry, const std::string& unit, int time_factor) {
  const double time = entry["real_time"].required().real() * time_factor;
  std::map<std::string, Metric> figures{{"", {.unit = unit, .score = in_unit(time, unit_of(entry), unit)}}};
  entry.for_each_member([&](const std::string& key, const Field& value) {
    if (key.empty() || !is_counter(entry, key) || !value.is_real()) return;
    const std::string bare = boost::erase_first_copy(key, counter_prefix);
    const std::string& label = key.starts_with(counter_prefix) && is_gbench_key(bare) ? bare : key;
    figures[label] = {.unit = key.ends_with("_per_second") ? "#/s" : "#", .score = value.real()};
  });
  for (const GbenchRate& rate : gbench_rates) {
    auto figure = figures.extract(rate.key);
    if (!figure) continue;
    figure.mapped().unit = rate.unit;
    // A counter may have taken the short label; in a file of ours, it is the same figure again.
    const auto other = figures.find(rate.label);
    const bool is_free = other == figures.end() || other->second.score == figure.mapped().score;
    figures[is_free ? rate.label : rate.key] = figure.mapped();
  }
  return figures;
}

Metric& metric_in(Result& result, const std::string& label) {
  return label.empty() ? result.primary : result.secondary[label];
}

double cpu_ns_of(const Field& entry) { return in_unit(entry["cpu_time"].real(), unit_of(entry), "ns"); }

void add_repetitions(Result& result, const Entries& entries, int time_factor, bool are_forks) {
  std::vector<double> cpu_ns;
  for (const Field& entry : entries.repetitions) {
    if (entry["error_occurred"].flag()) {
      result.failure = Failure{entry["error_message"].text(), "measurement"};
    } else if (entry["skipped"].flag()) {
      result.skip_reason = entry["skip_message"].text();
    } else {
      cpu_ns.push_back(cpu_ns_of(entry));
      for (const auto& [label, figure] : figures_of(entry, result.primary.unit, time_factor)) {
        Metric& metric = metric_in(result, label);
        metric.unit = figure.unit;
        if (metric.raw.empty() || are_forks) metric.raw.emplace_back();
        metric.raw.back().push_back(figure.score);
      }
    }
  }
  if (cpu_ns.empty()) return;
  (are_forks ? result.forks : result.measurement.count) = static_cast<int>(cpu_ns.size());
  result.cpu_ns_per_op = stats::Sample(cpu_ns).mean();
  summarize(result.primary);
  for (auto& [label, metric] : result.secondary) {
    summarize(metric);
    weigh_rate(result, metric);
  }
}

// For what no repetition gave, as under --benchmark_report_aggregates_only.
void add_aggregates(Result& result, const Entries& entries, int time_factor) {
  const auto mean = entries.aggregates.find(entries.aggregates.contains("mean") ? "mean" : "median");
  if (mean == entries.aggregates.end()) {
    if (entries.repetitions.empty()) entries.first().refuse("has neither repetitions, a mean nor a median");
    return;
  }
  const Field& entry = mean->second;
  // Some versions write 0 repetitions; from 1.5 on, an aggregate counts them as its iterations too.
  const std::int64_t count = entry["run_type"] ? entry["iterations"].whole(0, INT64_MAX) : 0;
  if (result.primary.raw.empty()) {
    result.measurement.count = static_cast<int>(std::min<std::int64_t>(count, INT_MAX));
    result.cpu_ns_per_op = cpu_ns_of(entry);
  }
  std::map<std::string, Metric> deviations;
  if (entries.aggregates.contains("stddev"))
    deviations = figures_of(entries.aggregates.at("stddev"), result.primary.unit, time_factor);
  for (const auto& [label, figure] : figures_of(entry, result.primary.unit, time_factor)) {
    Metric& metric = metric_in(result, label);
    if (!metric.raw.empty()) continue;
    metric = figure;
    metric.count = result.measurement.count;
    metric.error = deviations[label].score * error_per_deviation(metric.count);
    metric.confidence = {metric.score - metric.error, metric.score + metric.error};
  }
}

// Versions before 1.9 do, and those since 1.8.4 name the schema. A build may give its version without a "v",
// give none, or give that of a project around it. Then a call that used more CPU time than it took tells.
bool divides_by_threads(const Field& root, std::string version) {
  if (version.starts_with('v')) version.erase(0, 1);
  if (!root["context"]["json_schema_version"] || version.starts_with("1.8.")) return true;
  bool is_too_quick = false;
  root["benchmarks"].for_each([&is_too_quick](const Field& entry) {
    const std::string name = entry["name"].text();
    const bool has_other_clock =
        boost::contains(name, "/process_time") || boost::contains(name, "/manual_time");
    is_too_quick |= !has_other_clock && !entry["aggregate_name"] && entry["threads"].real() > 1 &&
                    entry["cpu_time"].real() > 1.2 * entry["real_time"].real();
  });
  return is_too_quick && !version.starts_with("1.9.");
}

void add_warnings(Result& result, const Field& context, int time_factor) {
  add_warning(
      result.warnings, warning_id::one_process,
      "it was measured in one process, and repetitions are not forks\n"
      "Its error leaves out all that differs between processes. Run the program under benchrun to see that.");
  if (time_factor > 1) {
    add_warning(result.warnings, "time-of-one-call",
                "the score is {} times the time in the file\n"
                "Before 1.9, Google Benchmark divided the time of a call by the number of threads.",
                time_factor);
  }
  if (context["library_build_type"].text() == "debug") {
    add_warning(result.warnings, "unoptimized-build",
                "the library was built for debugging\nIf the benchmark was too, build both as a release.");
  }
  if (const int cpus = result.invocation->host.cpus; cpus > 0)
    warn_of_crowding(result.warnings, result.id.threads, {cpus});
}

}  // namespace

std::vector<Result> read_gbench(const Field& root) {
  const Field context = root["context"];
  if (context["json_schema_version"].whole(1, INT_MAX, 1) > 1)
    context["json_schema_version"].refuse("is above 1; use a newer benchrun");
  const std::string version = context["library_version"].text();
  // Written by -rf gbench, or by one of our programs that was started by hand.
  const bool has_forks = version.starts_with("benchrun ") || version.ends_with("+benchrun");
  const bool divides = !has_forks && divides_by_threads(root, version);
  const auto facts = std::make_shared<InvocationFacts>(InvocationFacts{
      .version = has_forks ? version : "Google Benchmark" + (version.empty() ? "" : " " + version),
      .time = context["date"].text(),
      .host = {.name = context["host_name"].text(),
               .cpus = std::max(static_cast<int>(context["num_cpus"].whole(-1, INT_MAX)), 0)}});
  gbench_caches_field(Record(context), facts->host.caches);
  context.for_each_member([&facts](const std::string& key, const Field& value) {
    if (!is_gbench_context_key(key) && value.is_text()) facts->tags.emplace_back(key, value.text());
  });
  const bool has_our_facts = has_forks && context["benchrun"] && !context["benchrun"].is_text();
  if (has_our_facts) fields(Record(context["benchrun"]["host"]), facts->host = {});
  const Field path = context["executable"];
  const auto plugin = path ? std::make_shared<const PluginFacts>(PluginFacts{.path = path.text()}) : nullptr;

  std::vector<Result> results;
  for (const auto& [name, entries] : by_benchmark(root["benchmarks"])) {
    const RunId id{name, {}, default_mode_of_gbench(name), thread_count(name, entries.first())};
    Result& result =
        results.emplace_back(Result{.id = id, .forks = 1, .invocation = facts, .plugin = plugin});
    result.primary.unit = unit_of(entries.first());
    result.label = entries.first()["label"].text();
    const int time_factor = divides ? result.id.threads : 1;
    add_repetitions(result, entries, time_factor, has_forks);
    add_aggregates(result, entries, time_factor);
    for (auto& [label, metric] : result.secondary) metric.better = better_in(metric.unit);
    if (!has_forks) add_warnings(result, context, time_factor);
  }
  if (has_our_facts && !results.empty()) fields(Record(context["benchrun"]["warnings"]), results[0].warnings);
  return results;
}

}  // namespace benchrun::runner
