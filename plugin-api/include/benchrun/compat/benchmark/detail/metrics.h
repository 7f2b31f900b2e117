// Counters as the runner's secondary results.
#pragma once

#include "state.h"

namespace benchmark {
namespace detail {

inline void publish_counter(benchrun_context& context, const char* name, const char* rate_unit,
                            const Counter& counter, IterationCount iterations) {
  const auto has = [&counter](Counter::Flags flag) { return (counter.flags & flag) != 0; };
  const auto calls = static_cast<double>(iterations);
  double value = counter.value;
  if (has(Counter::kAvgThreads)) value /= context.thread->count;
  if (has(Counter::kIsIterationInvariant)) value *= calls;
  if (has(Counter::kAvgIterations)) value /= calls;

  if (!has(Counter::kIsRate)) {
    const char* unit = has(Counter::kAvgIterations) && !has(Counter::kInvert) ? "#/op" : "#";
    if (has(Counter::kInvert)) value = 1 / value;
    context.set_metric(&context, name, unit, BENCHRUN_METRIC_THREAD_MEAN, value);
    return;
  }
  // The runner multiplies an amount per call by the calls per second that it measured.
  if (has(Counter::kInvert)) {
    context.set_metric(&context, name, "s", BENCHRUN_METRIC_INVERSE_RATE, value / calls);
  } else {
    context.set_metric(&context, name, rate_unit, BENCHRUN_METRIC_RATE, value / calls);
  }
}

// Every thread publishes the sum of all, so a counter that only one of them sets means the same.
inline void publish_counters(benchrun_context& context, const Tally& sum) {
  for (const auto& entry : sum.counters) {
    const char* name = entry.first.c_str();
    const char* rate_unit = "#/s";
    if (entry.first == bytes_counter) {
      if (sum.counters.count("bytes") == 0) name = "bytes";
      rate_unit = "B/s";
    } else if (entry.first == items_counter) {
      if (sum.counters.count("items") == 0) name = "items";
      rate_unit = "items/s";
    }
    publish_counter(context, name, rate_unit, entry.second, sum.iterations);
  }
}

}  // namespace detail
}  // namespace benchmark
