#pragma once

#include "worker/cache_evictor.hpp"
#include "worker/trial_state.hpp"

// What the harness itself costs, for warnings. Nothing is ever subtracted from a score.
namespace benchrun::runner {

double clock_cost_ns();

// What a timed span costs when it holds an empty call, and starts cold.
double cold_span_ns(TrialState& trial_state, CacheEvictor& evictor);

// One call of the plugin's empty body, right now; NaN if it has none. Takes some tens of microseconds.
double baseline_call_ns(TrialState& trial_state);

}  // namespace benchrun::runner
