#include "analysis/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/summary.hpp"
#include "base/text_values.hpp"
#include "stats/stopping.hpp"
#include "stats/student.hpp"

namespace benchrun::runner {
namespace {

constexpr double fork_alpha = 0.01;
constexpr double stopping_alpha = stats::alpha_after_stopping(fork_alpha);

double forks_in(const Metric& metric) { return static_cast<double>(independent_means(metric).size()); }

double relative_fork_error(const Metric& metric) {
  return metric.fork_error == 0 ? 0 : metric.fork_error / std::abs(metric.score);
}

}  // namespace

double alpha_for_forks_of(const Result& result, double alpha) {
  return result.precision ? stats::alpha_after_stopping(alpha) : alpha;
}

void allow_for_stopping(Metric& metric) {
  if (std::isnan(metric.fork_error)) return;
  const double freedom = forks_in(metric) - 1;
  metric.fork_error *= stats::student_critical_value(stopping_alpha, freedom) /
                       stats::student_critical_value(fork_alpha, freedom);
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
          : fmt::format("it has no fork error after {} fork{}", result.forks, result.forks == 1 ? "" : "s");
  return Warning{"imprecise", finding +
                                  "\nIts time was up before it reached --precision. Raise --budget and any "
                                  "--total-budget, or make each fork shorter with -i and -r."};
}

}  // namespace benchrun::runner
