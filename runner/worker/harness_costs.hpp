#pragma once

#include "os/clock.hpp"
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

// Times one call each time it is run.
class ColdCall final : public Context {
 public:
  ColdCall(TrialState& trial_state, CacheEvictor& evictor) : Context(trial_state, 0), evictor_(evictor) {}

  std::int64_t fastest_ns = std::numeric_limits<std::int64_t>::max();

 private:
  std::uint64_t on_next_batch(std::uint64_t calls_made) override {
    if (calls_made != 0) {
      fastest_ns = std::min(fastest_ns, read_clock_ns() - start_ns_);
      return 0;
    }
    evictor_.evict();
    start_ns_ = read_clock_ns();
    return 1;
  }

  CacheEvictor& evictor_;
  std::int64_t start_ns_ = 0;
};

inline void run_empty_calls(benchrun_context* context, void*) {
  for (std::uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
  }
}

// What a timed span costs when it holds an empty call, and starts cold.
inline double cold_span_ns(TrialState& trial_state, CacheEvictor& evictor) {
  const Member empty = trial_state.manifest.baseline().value_or(Member{{.run = run_empty_calls}, {}});
  ColdCall context(trial_state, evictor);
  for (int attempt = 0; attempt < 2; ++attempt) context.call_run(empty);
  return static_cast<double>(context.fastest_ns);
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
  SingleBatch context(trial_state, 0);
  return fastest_ns([&] { context.run_calls(*baseline, calls); }) / calls;
}

}  // namespace benchrun::runner
