#include "worker/fork.hpp"

#include "os/affinity.hpp"
#include "worker/calibration.hpp"
#include "worker/cause.hpp"
#include "worker/libraries.hpp"
#include "worker/memory_offsets.hpp"
#include "worker/mixed_warmup.hpp"
#include "worker/trial.hpp"

namespace benchrun::runner {

void prepare_to_load(const ForkRequest& request, HostLink& link) {
  link.enter(Phase::load, request.load_timeout_ns);
  confine_thread(request.cpus);
  for (const std::string& library : request.preload) require_preloaded(library);
}

void report_failure(HostLink& link, const std::exception& error) {
  link.send(EarlyEnd{.message = cause_of(error), .phase = std::string(name_of(link.phase()))});
}

std::optional<std::vector<std::string>> wanted_benchmarks(const ForkRequest& request) {
  if (!request.trial) return std::nullopt;
  std::vector<std::string> names{request.trial->id.name};
  for (const auto* others : {&request.warm_first, &request.mixed_paths}) {
    for (const TrialSpec& other : *others) {
      if (names.back() != other.id.name) names.push_back(other.id.name);
    }
  }
  return names;
}

bool run_request(const ForkRequest& request, Manifest& manifest, HostLink& link) try {
  for (const TrialSpec& other : request.warm_first) {
    TrialState trial_state(request, other, manifest, link, TrialState::Role::warmup);
    Trial(trial_state, {}).run();
    if (trial_state.failed()) return false;
  }
  if (!request.mixed_paths.empty() && !run_mixed_warmup(request, manifest, link)) return false;

  std::vector<std::unique_ptr<Probe>> probes;
  for (const ProfilerChoice& choice : request.profilers) probes.push_back(make_probe(choice));
  TrialState trial_state(request, *request.trial, manifest, link, TrialState::Role::measured);
  Trial trial(trial_state, probes);
  // Counting must not show in a profile, a single shot, or a slice of a comparison.
  const bool may_count = request.trial->settings.warmup.count > 0 ||
                         (probes.empty() && !request.directed && request.trial->id.mode != Mode::ss);
  DetourCounter detours(may_count ? manifest.library_handle() : nullptr);
  trial.count_detours(detours);
  // Both sides of a pair start from the same heap, unless a shared warmup was meant to leave its mark.
  if (request.directed && request.warm_first.empty() && request.mixed_paths.empty()) {
    fill_heap_holes();
    shift_heap(request.seed);
  }
  trial.run();
  if (trial_state.ended()) return !trial_state.failed();

  TrialSummary summary = trial_state.summary();
  summary.clock_ns = trial_state.is_cold() ? cold_span_ns(trial_state, *trial.evictor()) : clock_cost_ns();
  summary.detours = detours.result();
  for (std::size_t i = 0; i < probes.size(); ++i) {
    summary.profiles.emplace_back(request.profilers[i].name, probes[i]->finish());
  }
  summary.libraries = manifest.loaded_files();
  // A comparison looks for files that its sides share.
  if (request.directed) use_real_paths(summary.libraries);
  link.send(summary);
  return true;
} catch (const std::exception& error) {
  report_failure(link, error);
  return false;
}

}  // namespace benchrun::runner
