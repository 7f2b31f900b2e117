#include "worker/trial_state.hpp"

namespace benchrun::runner {
namespace {

// Threads fill the first group member by member, then the second, and so on.
// `threads` is a multiple of the distribution's sum.
std::vector<benchrun_thread_info> assign_threads(int threads, const std::vector<int>& distribution) {
  benchrun_thread_info next{.size = sizeof next};
  next.count = threads;
  next.count_in_group = std::accumulate(distribution.begin(), distribution.end(), 0);
  next.group_count = next.count / next.count_in_group;
  next.member_count = distribution.size();

  std::vector<benchrun_thread_info> assignments;
  for (; next.group_index < next.group_count; ++next.group_index) {
    for (next.member_index = 0; next.member_index < next.member_count; ++next.member_index) {
      next.count_in_member = distribution[next.member_index];
      for (next.index_in_member = 0; next.index_in_member < next.count_in_member; ++next.index_in_member) {
        next.index = assignments.size();
        next.index_in_group = next.index % next.count_in_group;
        assignments.push_back(next);
      }
    }
  }
  return assignments;
}

Scope scope_of(const StateType& type, const ScopeOverrides& overrides) {
  auto scope = static_cast<Scope>(type.declared.scope);
  for (const auto& [name, chosen] : overrides) {
    if (name == type.declared.name) scope = chosen;
  }
  return scope;
}

// In the order of setup.
std::vector<StateRow> lay_out_states(const Benchmark& benchmark,
                                     const std::vector<benchrun_thread_info>& assignments,
                                     const ScopeOverrides& overrides) {
  std::vector<StateRow> rows;
  for (const auto& type : benchmark.states) {
    const Scope scope = scope_of(*type, overrides);
    StateRow row{type.get(), scope != Scope::thread, std::vector<StateInstance*>(assignments.size()), {}};
    std::map<std::uint32_t, StateInstance*> by_sharers;
    for (const benchrun_thread_info& assignment : assignments) {
      const auto& used = benchmark.members[assignment.member_index].states;
      if (std::find(used.begin(), used.end(), type) == used.end()) continue;
      const std::uint32_t sharers = scope == Scope::thread  ? assignment.index
                                    : scope == Scope::group ? assignment.group_index
                                                            : 0;
      StateInstance*& instance = by_sharers[sharers];
      if (instance == nullptr) {
        instance = row.instances.emplace_back(std::make_unique<StateInstance>()).get();
        instance->owner = assignment.index;
      }
      row.by_thread[assignment.index] = instance;
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

benchrun_iteration_settings described(const IterationSettings& settings, Mode mode) {
  return {.size = sizeof(benchrun_iteration_settings),
          .count = static_cast<std::uint64_t>(settings.count),
          .time_ns = static_cast<std::uint64_t>(mode == Mode::ss ? 0 : settings.time.ns),
          .batch_size = static_cast<std::uint64_t>(settings.batch_size)};
}

Benchmark benchmark_for(const TrialSpec& spec, Manifest& manifest) {
  Benchmark benchmark = manifest.benchmark(spec.id.name);
  if (benchmark.members.size() == spec.distribution.size()) return benchmark;
  throw std::runtime_error("the group has other members in this fork than when it was listed");
}

}  // namespace

TrialState::TrialState(const ForkRequest& fork_request, const TrialSpec& trial, Manifest& plugin_manifest,
                       HostLink& host_link)
    : request(fork_request),
      spec(trial),
      manifest(plugin_manifest),
      link(host_link),
      benchmark(benchmark_for(spec, manifest)),
      assignments(assign_threads(spec.id.threads, spec.distribution)),
      states(lay_out_states(benchmark, assignments, request.scopes)),
      barrier(assignments.size()),
      warmup_info(described(spec.settings.warmup, spec.id.mode)),
      measurement_info(described(spec.settings.measurement, spec.id.mode)),
      run_info{.size = sizeof(benchrun_run_info),
               .name = spec.id.name.c_str(),
               .warmup = &warmup_info,
               .measurement = &measurement_info,
               .seed = request.seed,
               .ops_per_invocation = static_cast<std::uint64_t>(spec.settings.ops_per_invocation),
               .timeout_ns = static_cast<std::uint64_t>(spec.settings.timeout.ns),
               .time_unit_ns = static_cast<std::uint64_t>(nanoseconds_in(spec.settings.unit)),
               .mode = static_cast<std::uint32_t>(spec.id.mode),
               .forks = static_cast<std::uint32_t>(spec.settings.forks),
               .warmup_forks = static_cast<std::uint32_t>(spec.settings.warmup_forks),
               .sync_iterations = spec.settings.sync_iterations ? 1U : 0U,
               .cold = spec.settings.cold && is_measured ? 1U : 0U} {}

void TrialState::enter(Phase phase, std::int64_t planned_ns) {
  const std::int64_t allowance_ns = planned_ns + spec.settings.timeout.ns;
  if (is_measured) return link.enter(phase, allowance_ns);
  link.enter(Phase::other_warmup, allowance_ns, spec.id.name);
}

void TrialState::end(bool skipped, const std::string& message) {
  Outcome expected = Outcome::running;
  if (!outcome_.compare_exchange_strong(expected, skipped ? Outcome::skipped : Outcome::failed)) return;
  if (is_measured || !skipped) {
    const std::string subject = is_measured ? "" : "while warming up " + spec.id.name + ": ";
    link.send(
        EarlyEnd{skipped, subject + message.substr(0, longest_message), std::string(name_of(link.phase()))});
  }
  set_stopping(true);
  barrier.break_up();
  if (on_early_end) on_early_end();
}

}  // namespace benchrun::runner
