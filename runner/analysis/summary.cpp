#include "analysis/summary.hpp"

#include <cmath>

#include "stats/sample.hpp"
#include "stats/student.hpp"

namespace benchrun::runner {
namespace {

constexpr double pooled_confidence = 0.999;
constexpr double fork_confidence = 0.99;

void append(Bins& all, const std::vector<Bins>& iterations) {
  for (const Bins& bins : iterations) all.insert(all.end(), bins.begin(), bins.end());
}

}  // namespace

Bins pooled_bins(const Metric& metric) {
  Bins all;
  for (const auto& fork : metric.histograms) append(all, fork);
  return all;
}

double error_per_deviation(std::uint64_t count) {
  const auto n = static_cast<double>(count);
  return count < 3 ? not_a_number
                   : stats::student_critical_value(1 - pooled_confidence, n - 1) / std::sqrt(n);
}

std::vector<double> fork_means(const Metric& metric) {
  std::vector<double> means;
  const auto add = [&means](const stats::Sample& fork) {
    if (fork.count() > 0) means.push_back(fork.mean());
  };
  for (const auto& fork : metric.raw) add(stats::Sample(fork));
  for (const auto& fork : metric.histograms) {
    Bins bins;
    append(bins, fork);
    add(stats::Sample(std::move(bins)));
  }
  return means;
}

void summarize(Metric& metric, Pooling pooling) {
  Bins bins = pooled_bins(metric);
  for (const auto& fork : metric.raw) {
    for (const double value : fork) bins.emplace_back(value, 1);
  }
  const stats::Sample sample(std::move(bins));

  metric.count = sample.count();
  for (std::size_t i = 0; i < percentile_ranks.size(); ++i) {
    metric.percentiles[i] = sample.percentile(percentile_ranks[i]);
  }
  if (pooling == Pooling::mean) {
    metric.score = sample.mean();
    metric.error = sample.mean_error(pooled_confidence);
    metric.confidence = {metric.score - metric.error, metric.score + metric.error};
    metric.fork_error = stats::Sample(fork_means(metric)).mean_error(fork_confidence);
  } else {
    metric.score = pooling == Pooling::sum && sample.count() > 0 ? sample.sum() : sample.percentile(100);
    metric.error = metric.fork_error = not_a_number;
    metric.confidence = {metric.score, metric.score};
  }
}

}  // namespace benchrun::runner
