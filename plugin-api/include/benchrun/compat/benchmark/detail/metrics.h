// What a trial has counted, as the runner's secondary results.
#pragma once

#include "../managers.h"
#include "../state.h"

namespace benchmark {
namespace benchrun_detail {

// Before a rate is divided by its time, and before it is inverted.
inline double scaled_value(const Counter& counter, double calls, double threads) {
  double value = counter.value;
  if ((counter.flags & Counter::kAvgThreads) != 0) value /= threads;
  if ((counter.flags & Counter::kIsIterationInvariant) != 0) value *= calls;
  if ((counter.flags & Counter::kAvgIterations) != 0) value /= calls;
  return value;
}

inline void publish_counter(benchrun_context& context, const char* name, const char* rate_unit,
                            const Counter& counter, IterationCount iterations) {
  const auto has = [&counter](Counter::Flags flag) { return (counter.flags & flag) != 0; };
  const auto calls = static_cast<double>(iterations);
  double value = scaled_value(counter, calls, context.thread->count);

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
inline void publish_counters(benchrun_context& context, const Totals& sum) {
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

inline void publish_value(benchrun_context& context, const char* name, const char* unit, double value) {
  context.set_metric(&context, name, unit, BENCHRUN_METRIC_THREAD_MEAN, value);
}

inline void publish_cpu_time(benchrun_context& context, const char* name, const Totals& sum) {
  if (sum.measured_calls == 0) return;
  publish_value(context, name, "ns/op",
                static_cast<double>(sum.measured_cpu_ns) / static_cast<double>(sum.measured_calls));
}

inline void publish_memory(benchrun_context& context, const MemoryManager::Result& memory) {
  const auto publish_bytes = [&context](const char* name, std::int64_t bytes) {
    if (bytes != MemoryManager::TombstoneValue) publish_value(context, name, "B", static_cast<double>(bytes));
  };
  publish_value(context, "allocs_per_iter", "#/op",
                static_cast<double>(memory.num_allocs) / static_cast<double>(memory.memory_iterations));
  publish_bytes("max_bytes_used", memory.max_bytes_used);
  publish_bytes("total_allocated_bytes", memory.total_allocated_bytes);
  publish_bytes("net_heap_growth", memory.net_heap_growth);
}

// For a program that was started by hand, which computes its rates itself. repetition.h reads them.
inline void publish_totals(benchrun_context& context, const Totals& sum) {
  publish_value(context, "iterations", "#", static_cast<double>(sum.iterations));
  publish_value(context, "complexity_n", "#", static_cast<double>(sum.complexity_n));
  publish_cpu_time(context, "cpu_ns", sum);
  for (const auto& entry : sum.counters) {
    char prefix[40];
    std::snprintf(prefix, sizeof prefix, "counter %d %d:", static_cast<int>(entry.second.flags),
                  static_cast<int>(entry.second.oneK));
    publish_value(context, std::string(prefix).append(entry.first).c_str(), "#", entry.second.value);
  }
}

}  // namespace benchrun_detail
}  // namespace benchmark
