#pragma once

#include "model/result.hpp"

// What a fork reports. The enumerators have the values of their counterparts in the ABI, where there are any.
namespace benchrun::runner {

// A stretch of timed calls on all threads: a whole iteration, or one slice of it in a comparison.
struct Window {
  bool warmup = false;
  bool opens_iteration = true;
  bool closes_iteration = true;
  std::uint32_t iteration = 0;
  std::int64_t duration_ns = 0;        // how long to run, if `calls` is 0
  std::uint64_t calls = 0;             // on each thread
  std::uint64_t calls_per_sample = 0;  // 0 records no histogram
};

enum class CounterKind { operations, events };

struct CounterReading {
  std::string name;
  CounterKind kind = CounterKind::operations;
  double value = 0;
};

struct ThreadReading {
  std::uint32_t member = 0;
  std::uint64_t calls = 0;
  double ns = 0;                    // what the score is made of
  std::uint64_t spans = 0;          // times the clock was started
  std::int64_t wall_ns = 0;         // from the first timed batch to the last, untimed gaps included
  std::int64_t cpu_ns = 0;          // over the same stretch
  bool blocked = false;             // it slept or waited by its own choice
  std::uint64_t param_lookups = 0;  // made while the clock ran
  std::vector<CounterReading> counters;

  // Without the time for which other work had its CPU.
  double running_ns() const { return static_cast<double>(blocked ? wall_ns : std::min(wall_ns, cpu_ns)); }
};

// How a profiler's amount becomes a secondary metric.
enum class ProbeKind {
  per_operation,  // divided by the operations of the iteration
  per_second,     // divided by its timed seconds
  mean,           // as it is; iterations are averaged
  sum,            // as it is; iterations are summed
  max             // as it is; the largest counts
};

struct ProbeValue {
  std::string label;
  std::string unit;
  ProbeKind kind = ProbeKind::mean;
  double amount = 0;
};

// The CPU time of the threads and processes that a benchmark starts itself.
struct BackgroundCpu {
  double threads_ns = 0;
  double children_ns = 0;

  double ns() const { return threads_ns + children_ns; }
};

struct WindowReading {
  bool warmup = false;
  std::vector<ThreadReading> threads;
  std::vector<Bins> histograms;  // nanoseconds per sample, for each member
  std::vector<ProbeValue> probes;
  double baseline_ns = not_a_number;  // a call of the plugin's empty body, timed just afterwards
  std::int64_t process_cpu_ns = 0;    // of all threads, from the window's opening to its close
  std::int64_t process_wall_ns = 0;
  BackgroundCpu background;  // from the first timed call to the last, untimed gaps included
};

enum class MetricKind { rate, inverse_rate, thread_sum, thread_mean };

// From the ABI's set_metric.
struct DeclaredMetric {
  std::uint32_t thread = 0;
  std::string name;
  std::string unit;
  MetricKind kind = MetricKind::rate;
  double value = 0;
};

// What a plugin did in one call of the body, on its first thread, that an executable would not have.
struct Detours {
  double calls = 0;    // to its own functions, through its PLT
  double lookups = 0;  // of thread-local variables
  double call_ns = 0;  // of the body, while these were counted
  std::string callee;  // the symbol of one such function
};

struct TrialSummary {
  std::vector<DeclaredMetric> metrics;
  std::string label;
  double clock_ns = 0;   // the cost of reading the clock
  NamedValues profiles;  // a profiler's name, and bytes for its other half in the host
  std::vector<LibraryFacts> libraries;
  std::optional<Detours> detours;
  // These are for directed forks.
  bool has_background_work = false;  // threads or children of its own ran between its first window and last
  std::uint64_t copied_pages = 0;    // shared with its original until it wrote to them, after its warmup
};

struct ForkMeasurement {
  std::vector<WindowReading> windows;
  std::optional<TrialSummary> summary;  // there when the trial ran to its end
  std::optional<Failure> failure;
  std::optional<std::string> skip_reason;
  std::string output_tail;
  double setup_ns = 0;  // from its start to its first window, roughly
};

}  // namespace benchrun::runner
