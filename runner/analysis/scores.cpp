#include "analysis/scores.hpp"

#include "analysis/units.hpp"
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

class ThreadTotal {
 public:
  void add(double value) {
    sum_ += value;
    ++threads_;
  }
  double sum() const { return threads_ == 0 ? not_a_number : sum_; }
  double mean() const { return sum() / threads_; }

  void add_score(const TrialSpec& trial, double count, double ns) {
    const double time = ns / unit_ns(trial);
    add(trial.id.mode == Mode::thrpt ? count / time : time / count);
  }
  double score(const TrialSpec& trial) const { return trial.id.mode == Mode::thrpt ? sum() : mean(); }

 private:
  double sum_ = 0;
  int threads_ = 0;
};

void add_counters(const TrialSpec& trial, const WindowReading& window, std::vector<SecondaryValue>& values) {
  std::map<std::pair<std::string, CounterKind>, ThreadTotal> totals;
  const bool scored_by_time = trial.id.mode == Mode::thrpt || trial.id.mode == Mode::avgt;
  for (const ThreadReading& thread : window.threads) {
    for (const CounterReading& counter : thread.counters) {
      if (counter.kind == CounterKind::events) {
        totals[{counter.name, counter.kind}].add(counter.value);
      } else if (scored_by_time) {
        totals[{counter.name, counter.kind}].add_score(trial, counter.value, thread.ns);
      }
    }
  }
  for (const auto& [counter, total] : totals) {
    values.push_back(counter.second == CounterKind::events
                         ? SecondaryValue{counter.first, "#", Pooling::sum, total.sum()}
                         : SecondaryValue{counter.first, score_unit(trial), Pooling::mean, total.score(trial),
                                          better_in(score_unit(trial))});
  }
}

void add_declared(const WindowReading& window, const std::vector<DeclaredMetric>& declared,
                  std::vector<SecondaryValue>& values) {
  std::map<std::string, std::pair<const DeclaredMetric*, ThreadTotal>> totals;
  for (const DeclaredMetric& metric : declared) {
    const ThreadReading& thread = window.threads.at(metric.thread);
    const bool per_call = metric.kind == MetricKind::rate || metric.kind == MetricKind::inverse_rate;
    auto& [first, total] = totals.try_emplace(metric.name, &metric, ThreadTotal{}).first->second;
    total.add(per_call ? metric.value * static_cast<double>(thread.calls) / (thread.ns / second_ns)
                       : metric.value);
  }
  for (const auto& [name, entry] : totals) {
    const auto& [metric, total] = entry;
    const double value = metric->kind == MetricKind::thread_mean    ? total.mean()
                         : metric->kind == MetricKind::inverse_rate ? 1 / total.sum()
                                                                    : total.sum();
    values.push_back(
        {name, metric->unit.empty() ? "#" : metric->unit, Pooling::mean, value, better_in(metric->unit)});
  }
}

void add_probes(const TrialSpec& trial, const WindowReading& window, std::vector<SecondaryValue>& values) {
  ThreadTotal seconds;
  for (const ThreadReading& thread : window.threads) seconds.add(thread.ns / second_ns);
  for (const ProbeValue& probe : window.probes) {
    SecondaryValue value{probe.label, probe.unit, Pooling::mean, probe.amount};
    if (probe.kind == ProbeKind::per_operation) value.value /= window_operations(trial, window);
    if (probe.kind == ProbeKind::per_second) value.value /= seconds.mean();
    // What a profiler counts each second is a cost, though it looks like a rate of work.
    if (probe.kind != ProbeKind::per_second) value.better = better_in(probe.unit);
    if (probe.kind == ProbeKind::sum) value.pooling = Pooling::sum;
    if (probe.kind == ProbeKind::max) value.pooling = Pooling::max;
    values.push_back(std::move(value));
  }
}

}  // namespace

std::string score_unit(const TrialSpec& trial) {
  const std::string_view unit = name_of(trial.settings.unit);
  return trial.id.mode == Mode::thrpt ? fmt::format("ops/{}", unit) : fmt::format("{}/op", unit);
}

double window_score(const TrialSpec& trial, const WindowReading& window, std::optional<std::size_t> member) {
  if (!window.histograms.empty()) return stats::Sample(window_bins(trial, window, member)).mean();
  ThreadTotal total;
  for (const ThreadReading& thread : window.threads) {
    if (!member || *member == thread.member)
      total.add_score(trial, operations(trial, window, thread), thread.ns);
  }
  return total.score(trial);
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
  ThreadTotal total;
  for (const ThreadReading& thread : window.threads) total.add(operations(trial, window, thread));
  return total.sum();
}

double cpu_ns_per_op(const TrialSpec& trial, const WindowReading& window) {
  ThreadTotal total;
  double timed_share = 1;
  for (const ThreadReading& thread : window.threads) {
    const auto wall = static_cast<double>(thread.wall_ns);
    // The CPU clock costs a system call, so it is read around the window and not around each span. Its share
    // carries over to the spans if they fill the window, or if the thread never waited.
    const bool spans_fill_window = thread.ns >= 0.98 * wall && thread.ns <= wall;
    const double share = std::min(1.0, static_cast<double>(thread.cpu_ns) / wall);
    const bool known = spans_fill_window || (!thread.blocked && thread.ns <= wall);
    total.add(known ? share * thread.ns / operations(trial, window, thread) : not_a_number);
    timed_share = std::min(timed_share, thread.ns / wall);
  }
  // The same goes for the threads and children that the benchmark starts, which may have worked for a
  // fixture.
  const double background = window.background.ns() / window_operations(trial, window);
  if (timed_share >= 0.9) return total.mean() + timed_share * background;
  return background <= 0.02 * total.mean() ? total.mean() : not_a_number;
}

std::vector<SecondaryValue> secondary_values(const TrialSpec& trial, const WindowReading& window,
                                             const std::vector<DeclaredMetric>& declared) {
  std::vector<SecondaryValue> values;
  add_counters(trial, window, values);
  add_declared(window, declared, values);
  add_probes(trial, window, values);
  return values;
}

}  // namespace benchrun::runner
