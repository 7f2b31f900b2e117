// Rows that are computed from others: statistics of repetitions, and the curve through a family's sizes.
#pragma once

#include <cstdlib>
#include <vector>

#include "run.h"

namespace benchmark {
namespace benchrun_detail {

inline double mean_of(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum / static_cast<double>(values.size());
}

inline double median_of(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::qsort(sorted.data(), sorted.size(), sizeof(double), [](const void* first, const void* second) {
    const double difference = *static_cast<const double*>(first) - *static_cast<const double*>(second);
    return difference < 0 ? -1 : difference > 0 ? 1 : 0;
  });
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

inline double deviation_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return values.size() < 2 ? 0 : __builtin_sqrt(squares / static_cast<double>(values.size() - 1));
}

inline double variation_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  return __builtin_fabs(mean) <= 0 ? 0 : deviation_of(values) / mean;
}

// The runs that an aggregate is made of: two or more, none of them skipped.
using Measured = std::vector<const Run*>;

inline Run aggregate_row(const Run& first, const std::string& name, StatisticUnit unit) {
  Run row;
  row.run_name = first.run_name;
  row.family_index = first.family_index;
  row.per_family_instance_index = first.per_family_instance_index;
  row.threads = first.threads;
  row.repetitions = first.repetitions;
  row.repetition_index = Run::no_repetition_index;
  row.time_unit = first.time_unit;
  row.report_label = first.report_label;
  row.run_type = Run::RT_Aggregate;
  row.aggregate_name = name;
  row.aggregate_unit = unit;
  return row;
}

inline std::vector<double> seconds_for(double calls, const Measured& runs, double Run::*accumulated) {
  std::vector<double> seconds;
  for (const Run* run : runs)
    seconds.push_back(run->*accumulated * calls / static_cast<double>(run->iterations));
  return seconds;
}

inline Run statistic_row(const Measured& runs, const internal::Statistics& statistic) {
  Run row = aggregate_row(*runs.front(), statistic.name_, statistic.unit_);
  row.iterations = static_cast<IterationCount>(runs.size());
  // A user's function expects the times of whole repetitions that made the same number of calls.
  const auto calls = static_cast<double>(runs.front()->iterations);
  const double scale = statistic.unit_ == kTime ? static_cast<double>(runs.size()) / calls : 1;
  row.real_accumulated_time =
      scale * statistic.compute_(seconds_for(calls, runs, &Run::real_accumulated_time));
  row.cpu_accumulated_time = scale * statistic.compute_(seconds_for(calls, runs, &Run::cpu_accumulated_time));
  for (const Run* run : runs) {
    if (run->report_label != row.report_label) row.report_label.clear();
    for (const auto& counter : run->counters) row.counters[counter.first] = counter.second;
  }
  for (auto& counter : row.counters) {
    std::vector<double> values;
    for (const Run* run : runs) {
      const auto found = run->counters.find(counter.first);
      if (found != run->counters.end()) values.push_back(found->second.value);
    }
    counter.second.value = statistic.compute_(values);
  }
  return row;
}

inline double curve_at(BigO curve, const Run& run) {
  if (curve == oLambda) return run.complexity_lambda(run.complexity_n);
  const auto n = static_cast<double>(run.complexity_n);
  const double heights[] = {1, 1, n, n * n, n * n * n, __builtin_log2(n), n * __builtin_log2(n)};
  return heights[curve];
}

struct Fit {
  BigO curve;
  double coefficient;  // in seconds
  double error;        // the root of the mean square, as a share of the mean time
};

// By least squares.
inline Fit fit_of(BigO curve, const Measured& runs, const std::vector<double>& seconds) {
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const double height = curve_at(curve, *runs[i]);
    products += height * seconds[i];
    squares += height * height;
  }
  const double coefficient = products / squares;
  double misses = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const double miss = seconds[i] - coefficient * curve_at(curve, *runs[i]);
    misses += miss * miss;
  }
  return {curve, coefficient, __builtin_sqrt(misses / static_cast<double>(runs.size())) / mean_of(seconds)};
}

inline BigO best_curve(const Measured& runs, const std::vector<double>& seconds) {
  Fit best = fit_of(o1, runs, seconds);
  for (const BigO curve : {oLogN, oN, oNLogN, oNSquared, oNCubed}) {
    const Fit fit = fit_of(curve, runs, seconds);
    if (fit.error < best.error) best = fit;
  }
  return best.curve;
}

inline void add_complexity_rows(std::vector<Run>& rows, const Measured& runs) {
  const Run& first = *runs.front();
  const std::vector<double> real = seconds_for(1, runs, &Run::real_accumulated_time);
  const std::vector<double> cpu = seconds_for(1, runs, &Run::cpu_accumulated_time);
  const BigO curve = first.complexity != oAuto
                         ? first.complexity
                         : best_curve(runs, first.use_real_time_for_initial_big_o ? real : cpu);
  const Fit real_fit = fit_of(curve, runs, real);
  const Fit cpu_fit = fit_of(curve, runs, cpu);
  for (const bool is_error : {false, true}) {
    Run row = aggregate_row(first, is_error ? "RMS" : "BigO", is_error ? kPercentage : kTime);
    row.run_name.args.clear();
    row.iterations = 0;
    row.complexity = curve;
    row.report_big_o = !is_error;
    row.report_rms = is_error;
    // A coefficient is in nanoseconds whatever the family's unit, and reporters scale an error like a time.
    if (!is_error) row.time_unit = kNanosecond;
    const double scale = GetTimeUnitMultiplier(row.time_unit);
    row.real_accumulated_time = is_error ? real_fit.error / scale : real_fit.coefficient;
    row.cpu_accumulated_time = is_error ? cpu_fit.error / scale : cpu_fit.coefficient;
    rows.push_back(row);
  }
}

}  // namespace benchrun_detail
}  // namespace benchmark
