#pragma once

#include "analysis/summary.hpp"
#include "model/measurement.hpp"
#include "model/run.hpp"

// From the readings of one iteration's threads to its scores, by JMH's rules.
namespace benchrun::runner {

// "ns/op" or "ops/s".
std::string score_unit(const TrialSpec& trial);

// Over the threads of one member, or over all: rates add up, times are averaged. NaN where there are none.
double window_score(const TrialSpec& trial, const WindowReading& window,
                    std::optional<std::size_t> member = {});

// The sampled times, in the score's unit.
Bins window_bins(const TrialSpec& trial, const WindowReading& window, std::optional<std::size_t> member = {});

// On all threads.
double window_operations(const TrialSpec& trial, const WindowReading& window);

// With that of the threads and children that it starts. NaN where untimed work in the same stretch makes it
// unknowable.
double cpu_ns_per_op(const TrialSpec& trial, const WindowReading& window);

struct SecondaryValue {
  std::string label;
  std::string unit;
  Pooling pooling = Pooling::mean;
  double value = 0;
  Better better = Better::lower;
};

// Counters, declared metrics and the values of profilers.
std::vector<SecondaryValue> secondary_values(const TrialSpec& trial, const WindowReading& window,
                                             const std::vector<DeclaredMetric>& declared);

// A rate is all the work over all the time, which the mean of its iterations is not where they differ in
// speed. This corrects the statistics of a secondary metric that is one, so that it agrees with the score.
void weigh_rate(const Result& result, Metric& metric);

// What a secondary metric would be if the result had only this fork. NaN where nothing is listed for it.
double score_in_fork(const Result& result, const Metric& metric, std::size_t fork);

}  // namespace benchrun::runner
