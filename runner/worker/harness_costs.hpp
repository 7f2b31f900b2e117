#pragma once

#include "worker/cache_evictor.hpp"
#include "worker/context.hpp"

// What the harness itself costs, for warnings. Nothing is ever subtracted from a score.
namespace benchrun::runner {

// The fastest of a few tries, since an interruption can only add time.
template <class Work>
double fastest_ns(Work work) {
  std::int64_t best = std::numeric_limits<std::int64_t>::max();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const std::int64_t start = read_clock_ns();
    work();
    best = std::min(best, read_clock_ns() - start);
  }
  return static_cast<double>(best);
}

inline void run_empty_calls(benchrun_context* context, void*) {
  for (std::uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
  }
}

// What a timed span costs when it holds an empty call, and starts cold.
inline double cold_span_ns(TrialState& trial_state, CacheEvictor& evictor) {
  const Member empty = trial_state.manifest.baseline().value_or(Member{{.run = run_empty_calls}, {}});
  std::int64_t start_ns = 0;
  std::int64_t best_ns = std::numeric_limits<std::int64_t>::max();
  Context context(trial_state, 0);
  context.on_next_batch = [&](std::uint64_t calls_made) {
    if (calls_made != 0) {
      best_ns = std::min(best_ns, read_clock_ns() - start_ns);
      return 0;
    }
    evictor.evict();
    start_ns = read_clock_ns();
    return 1;
  };
  for (int attempt = 0; attempt < 2; ++attempt) context.call_run(empty);
  return static_cast<double>(best_ns);
}

inline double clock_cost_ns() {
  constexpr int reads = 16;
  const auto all_but_one = [] {
    for (int i = 1; i < reads; ++i) read_clock_ns();
  };
  return fastest_ns(all_but_one) / reads;
}

// One call of the plugin's empty body, right now; NaN if it has none. Takes some tens of microseconds.
inline double baseline_call_ns(TrialState& trial_state) {
  const std::optional<Member> baseline = trial_state.manifest.baseline();
  if (!baseline) return not_a_number;
  constexpr std::uint64_t calls = 20'000;
  Context context(trial_state, 0);
  return fastest_ns([&] { context.run_calls(*baseline, calls); }) / calls;
}

}  // namespace benchrun::runner
