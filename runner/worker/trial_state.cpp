#include "worker/trial_state.hpp"

#include "worker/thread_assignment.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t longest_message = 16384;

benchrun_iteration_settings described(const IterationSettings& settings, Mode mode) {
  return {.size = sizeof(benchrun_iteration_settings),
          .count = static_cast<std::uint64_t>(settings.count),
          .time_ns = static_cast<std::uint64_t>(mode == Mode::ss ? 0 : settings.time.ns),
          .batch_size = static_cast<std::uint64_t>(settings.batch_size)};
}

Benchmark benchmark_for(const TrialSpec& spec, Manifest& manifest) {
  Benchmark benchmark = manifest.benchmark(spec.id.name);
  if (benchmark.members.size() != spec.distribution.size()) {
    throw std::runtime_error("the group has other members in this fork than when it was listed");
  }
  return benchmark;
}

}  // namespace

TrialState::TrialState(const ForkRequest& fork_request, const TrialSpec& trial, Manifest& plugin_manifest,
                       HostLink& host_link, Role its_role)
    : request(fork_request),
      spec(trial),
      manifest(plugin_manifest),
      link(host_link),
      role(its_role),
      benchmark(benchmark_for(spec, manifest)),
      assignments(assign_threads(spec.id.threads, spec.distribution)),
      states(lay_out_states(benchmark, assignments, request.scopes)),
      barrier(assignments.size()),
      warmup_info_(described(spec.settings.warmup, spec.id.mode)),
      measurement_info_(described(spec.settings.measurement, spec.id.mode)),
      run_info_{.size = sizeof(benchrun_run_info),
                .name = spec.id.name.c_str(),
                .warmup = &warmup_info_,
                .measurement = &measurement_info_,
                .seed = request.seed,
                .ops_per_invocation = static_cast<std::uint64_t>(spec.settings.ops_per_invocation),
                .timeout_ns = static_cast<std::uint64_t>(spec.settings.timeout.ns),
                .time_unit_ns = static_cast<std::uint64_t>(nanoseconds_in(spec.settings.unit)),
                .mode = static_cast<std::uint32_t>(spec.id.mode),
                .forks = static_cast<std::uint32_t>(spec.settings.forks),
                .warmup_forks = static_cast<std::uint32_t>(spec.settings.warmup_forks),
                .sync_iterations = spec.settings.sync_iterations ? 1U : 0U,
                .cold = spec.settings.cold && role == Role::measured ? 1U : 0U} {}

void TrialState::enter(Phase phase, std::int64_t planned_ns) {
  const std::int64_t allowance_ns = planned_ns + spec.settings.timeout.ns;
  if (role == Role::measured) {
    link.enter(phase, allowance_ns);
  } else {
    link.enter(Phase::other_warmup, allowance_ns, spec.id.name);
  }
}

void TrialState::end(bool skipped, const std::string& message) {
  Outcome expected = Outcome::running;
  if (!outcome_.compare_exchange_strong(expected, skipped ? Outcome::skipped : Outcome::failed)) return;
  if (role == Role::measured || !skipped) {
    const std::string subject = role == Role::measured ? "" : "while warming up " + spec.id.name + ": ";
    link.send(
        EarlyEnd{skipped, subject + message.substr(0, longest_message), std::string(name_of(link.phase()))});
  }
  set_stopping(true);
  barrier.break_up();
  if (on_early_end) on_early_end();
}

void TrialState::set_metric(std::uint32_t thread, const char* name, const char* unit, MetricKind kind,
                            double value) {
  if (role != Role::measured) return;
  const std::scoped_lock lock(summary_mutex_);
  std::erase_if(summary_.metrics,
                [&](const DeclaredMetric& metric) { return metric.thread == thread && metric.name == name; });
  summary_.metrics.push_back({thread, name, unit, kind, value});
}

void TrialState::set_label(const char* text) {
  if (role != Role::measured) return;
  const std::scoped_lock lock(summary_mutex_);
  summary_.label = std::string_view(text).substr(0, longest_message);
}

TrialSummary TrialState::summary() {
  const std::scoped_lock lock(summary_mutex_);
  return summary_;
}

}  // namespace benchrun::runner
