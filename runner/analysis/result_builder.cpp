#include "analysis/scores.hpp"

#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

constexpr std::pair<const char*, double> sample_percentiles[] = {
    {"p0.00", 0},  {"p0.50", 50},    {"p0.90", 90},      {"p0.95", 95},
    {"p0.99", 99}, {"p0.999", 99.9}, {"p0.9999", 99.99}, {"p1.00", 100}};

IterationFacts facts_of(const IterationSettings& settings, Mode mode) {
  return {settings.count, mode == Mode::ss || settings.time.ns == 0 ? "single-shot" : to_text(settings.time),
          settings.batch_size};
}

// The newest fork's list, made if need be: a metric may first appear in a later fork.
template <class List>
auto& newest(List& forks, std::size_t count) {
  forks.resize(count);
  return forks.back();
}

// Percentiles come from the whole run's samples, never from averaging those of its iterations.
void add_percentiles(const Metric& sampled, const std::string& prefix,
                     std::map<std::string, Metric>& secondary) {
  std::vector<std::vector<stats::Sample>> iterations;
  for (const auto& fork : sampled.histograms) iterations.emplace_back(fork.begin(), fork.end());
  const stats::Sample all(pooled_bins(sampled));
  for (const auto& [label, rank] : sample_percentiles) {
    Metric metric{.unit = sampled.unit, .score = all.percentile(rank), .count = 1};
    metric.percentiles.fill(metric.score);
    for (const auto& fork : iterations) {
      metric.raw.emplace_back();
      for (const stats::Sample& iteration : fork) metric.raw.back().push_back(iteration.percentile(rank));
    }
    secondary.emplace(prefix + label, std::move(metric));
  }
}

}  // namespace

bool is_percentile(std::string_view label) {
  label.remove_prefix(label.rfind(':') + 1);
  return std::ranges::any_of(sample_percentiles, [label](const auto& each) { return label == each.first; });
}

void summarize_command(Result& result, const std::set<int>& statuses) {
  result.forks = static_cast<int>(result.primary.raw.size());
  result.warmup = {.time = "single-shot"};
  result.measurement = {.count = 1, .time = "single-shot"};
  summarize(result.primary);
  for (auto& [label, metric] : result.secondary) {
    summarize(metric, metric.unit == "MiB" ? Pooling::max : Pooling::mean);
    metric.better = better_in(metric.unit);
  }
  if (statuses.size() > statuses.count(0))
    result.label = fmt::format("exit status {}", fmt::join(statuses, " or "));
  if (statuses.size() < 2) return;
  add_warning(result.warnings, warning_id::statuses_differ,
              "its runs ended with different exit statuses\nThey may not have done the same work.");
}

ResultBuilder::ResultBuilder(const Run& run, std::shared_ptr<const InvocationFacts> invocation) : run_(run) {
  const TrialSpec& trial = run.trial;
  result_.id = trial.id;
  result_.forks = trial.settings.forks;
  result_.warmup = facts_of(trial.settings.warmup, trial.id.mode);
  result_.measurement = facts_of(trial.settings.measurement, trial.id.mode);
  result_.ops_per_invocation = trial.settings.ops_per_invocation;
  result_.cold = trial.settings.cold;
  result_.primary.unit = score_unit(trial);
  result_.primary.better = better_in(result_.primary.unit);
  result_.position = run.position;
  result_.invocation = std::move(invocation);
  result_.plugin = {run.catalog, &run.catalog->plugin};
}

void ResultBuilder::add_fork(int number, const ForkMeasurement& fork, int setup) {
  if (fork.skip_reason) result_.skip_reason = fork.skip_reason;
  if (fork.failure) result_.failure.emplace(*fork.failure).fork = number;
  if (!fork.summary || number < 0) return;

  ++forks_;
  if (setup != 0) newest(result_.primary.fork_setups, forks_) = setup;
  result_.label = fork.summary->label;
  // Every format shows the label, so a cold score never passes for a warm one.
  if (result_.cold) result_.label.insert(0, result_.label.empty() ? "cold" : "cold; ");
  result_.warmup_scores.emplace_back();
  result_.fork_operations.push_back(0);
  for (const WindowReading& window : fork.windows) {
    if (window.warmup) {
      result_.warmup_scores.back().push_back(window_score(run_.trial, window));
    } else {
      add_iteration(window, *fork.summary);
    }
  }
  inputs_.add_fork(run_, fork);
}

void ResultBuilder::add_iteration(const WindowReading& window, const TrialSummary& summary) {
  const TrialSpec& trial = run_.trial;
  const auto add_score = [&](Metric& metric, std::optional<std::size_t> member) {
    if (!window.histograms.empty())
      return newest(metric.histograms, forks_).push_back(window_bins(trial, window, member));
    newest(metric.raw, forks_).push_back(window_score(trial, window, member));
  };
  add_score(result_.primary, std::nullopt);
  result_.fork_operations.back() += window_operations(trial, window);

  std::set<std::string> taken;
  const std::vector<MemberInfo>& members = run_.benchmark->members;
  for (std::size_t i = 0; members.size() > 1 && i < members.size(); ++i) {
    const SecondaryValue member{
        .label = members[i].name, .unit = result_.primary.unit, .better = result_.primary.better};
    if (trial.distribution[i] > 0) add_score(secondary(member, taken), i);
  }
  for (const SecondaryValue& value : secondary_values(trial, window, summary.metrics))
    newest(secondary(value, taken).raw, forks_).push_back(value.value);
  cpu_ns_.push_back(run_.benchmark->manual_time ? not_a_number : cpu_ns_per_op(trial, window));
}

Metric& ResultBuilder::secondary(SecondaryValue value, std::set<std::string>& taken) {
  // A counter may be named like a declared or profiled metric; they must not share a row.
  while (!taken.insert(value.label).second) value.label += "'";
  Metric& metric = result_.secondary[value.label];
  metric.unit = value.unit;
  metric.better = value.better;
  metric.is_total = value.pooling == Pooling::sum;
  poolings_[value.label] = value.pooling;
  return metric;
}

Result ResultBuilder::result() const {
  Result result = result_;
  result.cpu_ns_per_op = stats::Sample(cpu_ns_).mean();
  summarize(result.primary);

  std::map<std::string, Metric> derived;
  if (!result.primary.histograms.empty()) add_percentiles(result.primary, "", derived);
  for (auto& [label, metric] : result.secondary) {
    metric.fork_setups = result.primary.fork_setups;
    summarize(metric, poolings_.at(label));
    if (poolings_.at(label) == Pooling::mean) weigh_rate(result, metric);
    if (metric.histograms.empty()) continue;
    add_percentiles(metric, label + ":", derived);
    // In result files, a secondary has a score for each iteration and no histogram.
    metric.raw = iteration_scores(metric);
    metric.histograms.clear();
  }
  result.secondary.merge(derived);
  return result;
}

void WarningInputs::add_fork(const Run& run, const ForkMeasurement& fork) {
  constexpr std::size_t most_detours = 8;
  members.resize(run.trial.distribution.size());
  clock_ns = clock_ns == 0 ? fork.summary->clock_ns : std::min(clock_ns, fork.summary->clock_ns);
  if (fork.summary->detours && detours.size() < most_detours) detours.push_back(*fork.summary->detours);
  for (const DeclaredMetric& metric : fork.summary->metrics) {
    if (metric.kind == MetricKind::rate) declared_amount = std::max(declared_amount, metric.value);
  }
  for (const WindowReading& window : fork.windows) {
    if (window.warmup) continue;
    if (window.baseline_ns > 0) baseline_ns.push_back(static_cast<float>(window.baseline_ns));
    std::vector<double> fastest(members.size(), not_a_number);
    double wanted_ns = 0;
    double given_ns = 0;
    for (const ThreadReading& thread : window.threads) {
      members[thread.member].timed_ns += thread.ns;
      members[thread.member].spans += static_cast<double>(thread.spans);
      fastest[thread.member] =
          std::fmin(fastest[thread.member], thread.ns / static_cast<double>(thread.calls));
      calls += static_cast<double>(thread.calls);
      param_lookups += static_cast<double>(thread.param_lookups);
      if (thread.blocked) continue;
      wanted_ns += static_cast<double>(thread.wall_ns);
      given_ns += static_cast<double>(thread.cpu_ns);
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (!std::isnan(fastest[i])) members[i].call_ns.push_back(static_cast<float>(fastest[i]));
    }
    if (wanted_ns > 0) lost_shares.push_back(static_cast<float>(std::max(0.0, 1 - given_ns / wanted_ns)));
  }
}

}  // namespace benchrun::runner
