#include "analysis/warning_inputs.hpp"

#include <algorithm>
#include <cmath>

namespace benchrun::runner {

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
