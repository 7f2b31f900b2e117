#include "stats/sample.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace benchrun::runner::stats {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

Sample::Bins once_each(const std::vector<double>& values) {
  Sample::Bins bins;
  bins.reserve(values.size());
  for (const double value : values) bins.emplace_back(value, 1);
  return bins;
}

constexpr double infinity = std::numeric_limits<double>::infinity();

std::ptrdiff_t trimmed_from_each_end(const std::vector<double>& values) { return std::ssize(values) / 5; }

}  // namespace

Sample::Sample(const std::vector<double>& values) : Sample(once_each(values)) {}

Sample::Sample(Bins bins) : bins_(std::move(bins)) {
  std::erase_if(bins_, [](const auto& bin) { return bin.second == 0; });
  for (const auto& [value, count] : bins_) {
    count_ += count;
    holds_nan_ = holds_nan_ || std::isnan(value);
  }
  if (!holds_nan_) std::sort(bins_.begin(), bins_.end());
}

double Sample::sum() const {
  long double total = 0;
  for (const auto& [value, count] : bins_) total += static_cast<long double>(value) * count;
  return static_cast<double>(total);
}

double Sample::mean() const { return count_ == 0 ? undefined : sum() / static_cast<double>(count_); }

double Sample::variance() const {
  if (count_ < 2) return undefined;
  const double centre = mean();
  double squares = 0;
  for (const auto& [value, count] : bins_) {
    squares += (value - centre) * (value - centre) * static_cast<double>(count);
  }
  return squares / static_cast<double>(count_ - 1);
}

double Sample::percentile(double rank) const {
  if (count_ == 0 || holds_nan_) return undefined;
  const double position = rank / 100 * (static_cast<double>(count_) + 1);
  if (position < 1) return bins_.front().first;
  if (position >= static_cast<double>(count_)) return bins_.back().first;
  const auto whole = static_cast<std::uint64_t>(position);
  const double fraction = position - static_cast<double>(whole);
  const double below = value_at(whole);
  const double above = value_at(whole + 1);
  // Interpolating between equal infinities would give NaN.
  return below == above || fraction == 0 ? below : below + fraction * (above - below);
}

double Sample::mean_error(double confidence) const {
  if (count_ <= 2) return undefined;
  const auto n = static_cast<double>(count_);
  return student_critical_value(1 - confidence, n - 1) * std::sqrt(variance() / n);
}

double Sample::value_at(std::uint64_t position) const {
  std::uint64_t seen = 0;
  for (const auto& [value, count] : bins_) {
    seen += count;
    if (seen >= position) return value;
  }
  return bins_.back().first;
}

double student_critical_value(double alpha, double degrees_of_freedom) {
  if (!(alpha > 0 && alpha < 1 && degrees_of_freedom > 0)) return std::numeric_limits<double>::quiet_NaN();
  namespace policies = boost::math::policies;
  using Fast =
      policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;
  const boost::math::students_t_distribution<double, Fast> distribution(degrees_of_freedom);
  return quantile(complement(distribution, alpha / 2));
}

Interval mean_interval(const std::vector<double>& values, double alpha) {
  const Sample sample(values);
  return around(sample.mean(), values.size() < 3 ? infinity : sample.mean_error(1 - alpha));
}

std::vector<double> winsorized(std::vector<double> values) {
  if (values.empty()) return values;
  std::sort(values.begin(), values.end());
  const std::ptrdiff_t cut = trimmed_from_each_end(values);
  std::fill(values.begin(), values.begin() + cut, values[cut]);
  std::fill(values.end() - cut, values.end(), *(values.end() - cut - 1));
  return values;
}

double trimmed_mean(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::ptrdiff_t cut = trimmed_from_each_end(values);
  return Sample(std::vector(values.begin() + cut, values.end() - cut)).mean();
}

Interval trimmed_mean_interval(std::vector<double> values, double alpha) {
  const double estimate = trimmed_mean(values);
  if (values.size() < 3) return around(estimate, infinity);

  values = winsorized(std::move(values));
  const std::ptrdiff_t cut = trimmed_from_each_end(values);
  const auto count = static_cast<double>(values.size());
  const double kept = count - 2 * static_cast<double>(cut);
  const double standard_error = std::sqrt(Sample(values).variance() * (count - 1) / (kept * (kept - 1)));
  // Student's distribution only approximates this statistic's. In simulations its critical values are up to a
  // fifth too low for five values, and a twentieth for forty.
  const double allowance = cut == 0 ? 1 : std::min(1.25, 1 + 2.5 / count);
  return around(estimate, allowance * student_critical_value(alpha, kept - 1) * standard_error);
}

Interval difference_interval(const std::vector<double>& before, const std::vector<double>& after,
                             double alpha) {
  const Sample first(before);
  const Sample second(after);
  const double estimate = second.mean() - first.mean();
  if (before.size() < 2 || after.size() < 2) return around(estimate, infinity);

  const auto margin = [alpha](const Sample& side) {
    const auto count = static_cast<double>(side.count());
    return student_critical_value(alpha, count - 1) * std::sqrt(side.variance() / count);
  };
  return around(estimate, std::hypot(margin(first), margin(second)));
}

}  // namespace benchrun::runner::stats
