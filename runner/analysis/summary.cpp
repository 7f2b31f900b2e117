#include "analysis/summary.hpp"

#include <cmath>
#include <map>

#include "stats/sample.hpp"
#include "stats/student.hpp"

namespace benchrun::runner {
namespace {

constexpr double pooled_confidence = 0.999;
constexpr double fork_confidence = 0.99;

void append(Bins& all, const std::vector<Bins>& iterations) {
  for (const Bins& bins : iterations) all.insert(all.end(), bins.begin(), bins.end());
}

template <class Use>
void for_each_fork(const Metric& metric, Use use) {
  const auto offer = [&use](std::size_t fork, const stats::Sample& sample) {
    if (sample.count() > 0) use(fork, sample.mean());
  };
  for (std::size_t fork = 0; fork < metric.raw.size(); ++fork) offer(fork, stats::Sample(metric.raw[fork]));
  for (std::size_t fork = 0; fork < metric.histograms.size(); ++fork) {
    Bins bins;
    append(bins, metric.histograms[fork]);
    offer(fork, stats::Sample(std::move(bins)));
  }
}

double fork_error_of(const Metric& metric) {
  const stats::Sample means(independent_means(metric));
  // A setup with more copies weighs more in the score, which is then not the middle of the interval.
  const double offset =
      metric.fork_setups.empty() ? 0 : stats::Sample(fork_means(metric)).mean() - means.mean();
  return means.mean_error(fork_confidence) + std::abs(offset);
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
  for_each_fork(metric, [&means](std::size_t, double mean) { means.push_back(mean); });
  return means;
}

std::vector<double> independent_means(const Metric& metric) {
  std::vector<double> means;
  std::map<int, std::vector<double>> copies;
  for_each_fork(metric, [&](std::size_t fork, double mean) {
    const int setup = fork < metric.fork_setups.size() ? metric.fork_setups[fork] : 0;
    (setup == 0 ? means : copies[setup]).push_back(mean);
  });
  for (const auto& [setup, of_copies] : copies) means.push_back(stats::Sample(of_copies).mean());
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
    metric.fork_error = fork_error_of(metric);
  } else {
    metric.score = pooling == Pooling::sum && sample.count() > 0 ? sample.sum() : sample.percentile(100);
    metric.error = metric.fork_error = not_a_number;
    metric.confidence = {metric.score, metric.score};
  }
}

}  // namespace benchrun::runner
