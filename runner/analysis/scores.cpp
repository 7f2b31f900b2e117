#include "analysis/scores.hpp"

#include <boost/range/algorithm_ext/push_back.hpp>

#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

constexpr double second_ns = 1e9;

double unit_ns(const TrialSpec& trial) { return static_cast<double>(nanoseconds_in(trial.settings.unit)); }

double operations(const TrialSpec& trial, const WindowReading& window, const ThreadReading& thread) {
  const IterationSettings& iteration = window.warmup ? trial.settings.warmup : trial.settings.measurement;
  return static_cast<double>(thread.calls) * static_cast<double>(trial.settings.ops_per_invocation) /
         static_cast<double>(iteration.batch_size);
}

double thread_score(const TrialSpec& trial, double count, double ns) {
  const double time = ns / unit_ns(trial);
  return trial.id.mode == Mode::thrpt ? count / time : time / count;
}

double sum_of(const std::vector<double>& all) { return std::accumulate(all.begin(), all.end(), 0.0); }
double mean_of(const std::vector<double>& all) { return sum_of(all) / static_cast<double>(all.size()); }

double over_threads(const TrialSpec& trial, const std::vector<double>& scores) {
  return trial.id.mode == Mode::thrpt && !scores.empty() ? sum_of(scores) : mean_of(scores);
}

void add_counters(const TrialSpec& trial, const WindowReading& window, std::vector<SecondaryValue>& values) {
  std::map<std::string, std::vector<double>> scores, events;
  for (const ThreadReading& thread : window.threads) {
    for (const CounterReading& counter : thread.counters) {
      if (counter.kind == CounterKind::events) {
        events[counter.name].push_back(counter.value);
      } else if (trial.id.mode == Mode::thrpt || trial.id.mode == Mode::avgt) {
        scores[counter.name].push_back(thread_score(trial, counter.value, thread.ns));
      }
    }
  }
  const std::string unit = score_unit(trial);
  for (const auto& [name, each] : scores)
    values.push_back({name, unit, Pooling::mean, over_threads(trial, each), better_in(unit)});
  for (const auto& [name, each] : events) values.push_back({name, "#", Pooling::sum, sum_of(each)});
}

void add_declared(const WindowReading& window, const std::vector<DeclaredMetric>& declared,
                  std::vector<SecondaryValue>& values) {
  std::map<std::string, std::vector<double>> amounts;
  for (const DeclaredMetric& metric : declared) {
    const ThreadReading& thread = window.threads.at(metric.thread);
    const bool per_call = metric.kind == MetricKind::rate || metric.kind == MetricKind::inverse_rate;
    amounts[metric.name].push_back(
        per_call ? metric.value * static_cast<double>(thread.calls) / (thread.ns / second_ns) : metric.value);
  }
  for (const auto& [name, each] : amounts) {
    const DeclaredMetric& first = *std::ranges::find(declared, name, &DeclaredMetric::name);
    const double value = first.kind == MetricKind::thread_mean    ? mean_of(each)
                         : first.kind == MetricKind::inverse_rate ? 1 / sum_of(each)
                                                                  : sum_of(each);
    values.push_back(
        {name, first.unit.empty() ? "#" : first.unit, Pooling::mean, value, better_in(first.unit)});
  }
}

// What each iteration of a fork adds to the score. Empty unless the metric goes as the inverse of that, as a
// rate does beside a time, or the seconds for an item beside a throughput.
std::vector<double> weights_in(const Result& result, const Metric& metric, std::size_t fork) {
  std::vector<double> weights;
  const Metric& score = result.primary;
  if (result.id.mode == Mode::thrpt ? metric.unit != "s" : better_in(metric.unit) == Better::lower) return {};
  if (fork < score.raw.size()) weights = score.raw[fork];
  if (fork < score.histograms.size()) {
    for (const Bins& bins : score.histograms[fork]) weights.push_back(stats::Sample(bins).sum());
  }
  return weights.size() == metric.raw[fork].size() && sum_of(weights) > 0 ? weights : std::vector<double>();
}

// From the first value on, so that equal values give exactly that one.
double weighted_mean(const std::vector<double>& values, const std::vector<double>& weights) {
  double excess = 0;
  for (std::size_t i = 0; i < values.size(); ++i) excess += (values[i] - values[0]) * weights[i];
  return values[0] + excess / sum_of(weights);
}

}  // namespace

std::string score_unit(const TrialSpec& trial) {
  const std::string_view unit = name_of(trial.settings.unit);
  return trial.id.mode == Mode::thrpt ? fmt::format("ops/{}", unit) : fmt::format("{}/op", unit);
}

double window_score(const TrialSpec& trial, const WindowReading& window, std::optional<std::size_t> member) {
  if (!window.histograms.empty()) return stats::Sample(window_bins(trial, window, member)).mean();
  std::vector<double> scores;
  for (const ThreadReading& thread : window.threads) {
    if (!member || *member == thread.member)
      scores.push_back(thread_score(trial, operations(trial, window, thread), thread.ns));
  }
  return over_threads(trial, scores);
}

Bins window_bins(const TrialSpec& trial, const WindowReading& window, std::optional<std::size_t> member) {
  std::map<double, std::uint64_t> counts;
  for (std::size_t i = 0; i < window.histograms.size(); ++i) {
    if (member && *member != i) continue;
    for (const auto& [ns, count] : window.histograms[i]) counts[ns] += count;
  }
  Bins bins(counts.begin(), counts.end());
  for (auto& [value, count] : bins)
    value /= static_cast<double>(trial.settings.ops_per_invocation) * unit_ns(trial);
  return bins;
}

double window_operations(const TrialSpec& trial, const WindowReading& window) {
  return sum_of(each_of(window.threads, [&](const auto& each) { return operations(trial, window, each); }));
}

double cpu_ns_per_op(const TrialSpec& trial, const WindowReading& window) {
  std::vector<double> times;
  double timed_share = 1;
  for (const ThreadReading& thread : window.threads) {
    const auto wall = static_cast<double>(thread.wall_ns);
    // The CPU clock costs a system call, so it is read around the window and not around each span. Its share
    // carries over to the spans if they fill the window, or if the thread never waited.
    const bool spans_fill_window = thread.ns >= 0.98 * wall && thread.ns <= wall;
    const double share = std::min(1.0, static_cast<double>(thread.cpu_ns) / wall);
    const bool known = spans_fill_window || (!thread.blocked && thread.ns <= wall);
    times.push_back(known ? share * thread.ns / operations(trial, window, thread) : not_a_number);
    timed_share = std::min(timed_share, thread.ns / wall);
  }
  // The same goes for the threads and children that the benchmark starts, which may have worked for a
  // fixture.
  const double background = window.background.ns() / window_operations(trial, window);
  if (timed_share >= 0.9) return mean_of(times) + timed_share * background;
  return background <= 0.02 * mean_of(times) ? mean_of(times) : not_a_number;
}

std::vector<SecondaryValue> secondary_values(const TrialSpec& trial, const WindowReading& window,
                                             const std::vector<DeclaredMetric>& declared) {
  std::vector<SecondaryValue> values;
  add_counters(trial, window, values);
  add_declared(window, declared, values);
  const double seconds = mean_of(each_of(window.threads, &ThreadReading::ns)) / second_ns;
  for (const ProbeValue& probe : window.probes) {
    SecondaryValue value{probe.label, probe.unit, Pooling::mean, probe.amount};
    if (probe.kind == ProbeKind::per_operation) value.value /= window_operations(trial, window);
    if (probe.kind == ProbeKind::per_second) value.value /= seconds;
    // What a profiler counts each second is a cost, though it looks like a rate of work.
    if (probe.kind != ProbeKind::per_second) value.better = better_in(probe.unit);
    if (probe.kind == ProbeKind::sum) value.pooling = Pooling::sum;
    if (probe.kind == ProbeKind::max) value.pooling = Pooling::max;
    values.push_back(std::move(value));
  }
  return values;
}

void weigh_rate(const Result& result, Metric& metric) {
  std::vector<double> values, weights;
  for (std::size_t fork = 0; fork < metric.raw.size(); ++fork) {
    boost::push_back(values, metric.raw[fork]);
    boost::push_back(weights, weights_in(result, metric, fork));
  }
  if (weights.empty() || weights.size() != values.size() || !std::isfinite(metric.score)) return;
  const double rate = weighted_mean(values, weights);
  const double usual_weight = mean_of(weights);
  // Each iteration's part in the rate. Their mean is the rate, and their scatter gives its errors.
  Metric parts = metric;
  auto weight = weights.begin();
  for (std::vector<double>& fork : parts.raw) {
    for (double& value : fork) value = rate + (value - rate) * *weight++ / usual_weight;
  }
  summarize(parts);
  parts.raw = metric.raw;
  parts.percentiles = metric.percentiles;
  metric = parts;
}

double score_in_fork(const Result& result, const Metric& metric, std::size_t fork) {
  if (fork >= metric.raw.size() || metric.raw[fork].empty()) return not_a_number;
  const std::vector<double>& values = metric.raw[fork];
  if (metric.is_total) return sum_of(values);
  const bool is_maximum = std::isnan(metric.error) && metric.confidence[0] == metric.score;
  if (is_maximum) return std::ranges::max(values);
  const std::vector<double> weights = weights_in(result, metric, fork);
  return weights.empty() ? mean_of(values) : weighted_mean(values, weights);
}

}  // namespace benchrun::runner
