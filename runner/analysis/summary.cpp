#include "analysis/scores.hpp"

#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

constexpr double pooled_confidence = 0.999;
constexpr double fork_confidence = 0.99;
constexpr double fork_alpha = 0.01;
constexpr double stopping_alpha = stats::alpha_after_stopping(fork_alpha);

void append(Bins& all, const std::vector<Bins>& iterations) {
  for (const Bins& bins : iterations) all.insert(all.end(), bins.begin(), bins.end());
}

// `setups` has the setup that each fork is a copy of, or 0. The copies of one give one mean between them.
std::vector<double> means_of(const Metric& metric, const std::vector<int>& setups) {
  std::vector<double> means;
  std::map<int, std::vector<double>> copies;
  const auto add = [&](std::size_t fork, const stats::Sample& sample) {
    const int setup = fork < setups.size() ? setups[fork] : 0;
    if (sample.count() > 0) (setup == 0 ? means : copies[setup]).push_back(sample.mean());
  };
  for (std::size_t fork = 0; fork < metric.raw.size(); ++fork) add(fork, stats::Sample(metric.raw[fork]));
  for (std::size_t fork = 0; fork < metric.histograms.size(); ++fork) {
    Bins bins;
    append(bins, metric.histograms[fork]);
    add(fork, stats::Sample(std::move(bins)));
  }
  for (const auto& [setup, of_copies] : copies) means.push_back(stats::Sample(of_copies).mean());
  return means;
}

double fork_error_of(const Metric& metric) {
  const stats::Sample means(independent_means(metric));
  // A setup with more copies weighs more in the score, which is then not the middle of the interval.
  const double offset =
      metric.fork_setups.empty() ? 0 : stats::Sample(fork_means(metric)).mean() - means.mean();
  return means.mean_error(fork_confidence) + std::abs(offset);
}

double forks_in(const Metric& metric) { return static_cast<double>(independent_means(metric).size()); }

double relative_fork_error(const Metric& metric) {
  return metric.fork_error == 0 ? 0 : metric.fork_error / std::abs(metric.score);
}

// Widens a plain fork error, since the data chose the number of forks.
void allow_for_stopping(Metric& metric) {
  if (std::isnan(metric.fork_error)) return;
  const double freedom = forks_in(metric) - 1;
  metric.fork_error *= stats::student_critical_value(stopping_alpha, freedom) /
                       stats::student_critical_value(fork_alpha, freedom);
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

std::vector<std::vector<double>> iteration_scores(const Metric& metric) {
  std::vector<std::vector<double>> forks = metric.raw;
  for (const auto& fork : metric.histograms) {
    forks.emplace_back();
    for (const Bins& bins : fork) forks.back().push_back(stats::Sample(bins).mean());
  }
  return forks;
}

std::vector<double> fork_means(const Metric& metric) { return means_of(metric, {}); }

std::vector<double> independent_means(const Metric& metric) { return means_of(metric, metric.fork_setups); }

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

void apply_precision(Result& result, double target) {
  result.precision = target;
  result.forks = static_cast<int>(result.fork_operations.size());
  allow_for_stopping(result.primary);
  for (auto& [label, metric] : result.secondary) allow_for_stopping(metric);
}

bool has_reached_precision(const Result& result) {
  return !result.precision || relative_fork_error(result.primary) <= *result.precision;
}

double forks_for_precision(const Result& result) {
  const double forks = forks_in(result.primary);
  const double deviation = relative_fork_error(result.primary) * std::sqrt(forks) /
                           stats::student_critical_value(stopping_alpha, forks - 1);
  // The size for a known deviation, and what estimating it adds.
  const double z = stats::student_critical_value(stopping_alpha, 1e6);
  return std::ceil(std::pow(z * deviation / result.precision.value_or(not_a_number), 2) + (z * z + 1) / 2);
}

std::optional<Warning> imprecise_warning(const Result& result) {
  if (has_reached_precision(result) || result.failure || result.skip_reason) return std::nullopt;
  const double error = relative_fork_error(result.primary);
  const std::string finding =
      std::isfinite(error)
          ? fmt::format("its fork error is ±{} after {} forks, and {:g}% would take about {:.0f}",
                        percent_text(error), result.forks, 100 * *result.precision,
                        std::max(forks_for_precision(result), result.forks + 1.0))
          : "it has no fork error after " + with_count(result.forks, "fork");
  return Warning{"imprecise", finding +
                                  "\nIts time was up before it reached --precision. Raise --budget and any "
                                  "--total-budget, or make each fork shorter with -i and -r."};
}

void recompute_primary(Result& result) {
  // Early versions of JMH list only each iteration's mean here, which is not what the score describes.
  const bool samples_are_lost = result.id.mode == Mode::sample && result.primary.histograms.empty();
  if (samples_are_lost || fork_means(result.primary).empty()) return;
  summarize(result.primary);
  if (result.precision) allow_for_stopping(result.primary);
}

}  // namespace benchrun::runner
