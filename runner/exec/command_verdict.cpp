#include "exec/command_verdict.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "analysis/verdict.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

constexpr double share_of_plain_mean = 0.1;

std::vector<double> column(const Comparison& row, double PairReading::*member) {
  std::vector<double> values;
  values.reserve(row.pairs.size());
  for (const PairReading& pair : row.pairs) values.push_back(pair.*member);
  return values;
}

// Of the mean cost, which single pairs may give as zero: short times of the kernel's are, and so are counts.
stats::Interval interval_of_totals(const Comparison& row, double alpha) {
  const double base = stats::Sample(column(row, &PairReading::base_score)).mean();
  std::vector<double> differences;
  differences.reserve(row.pairs.size());
  for (const PairReading& pair : row.pairs) differences.push_back(pair.new_score - pair.base_score);
  const stats::Interval found = stats::mean_interval(differences, alpha);
  const auto log_ratio = [&](double difference) { return log_cost(base + difference) - log_cost(base); };
  if (row.better == Better::higher)
    return {-log_ratio(found.estimate), -log_ratio(found.high), -log_ratio(found.low)};
  return {log_ratio(found.estimate), log_ratio(found.low), log_ratio(found.high)};
}

// The time off the CPU that all runs have. None for a command that waits, uses several CPUs or never had one
// to itself, since what it lost cannot then be told from what it spent.
std::optional<double> least_time_off_cpu(const CommandRecord& record) {
  double least_ns = std::numeric_limits<double>::infinity();
  bool was_undisturbed = false;
  for (const CommandSample& sample : record.samples) {
    if (sample.cpu_ns() > 1.02 * sample.wall_ns) return std::nullopt;
    least_ns = std::min(least_ns, sample.wall_ns - sample.cpu_ns());
    was_undisturbed = was_undisturbed || sample.cpu_ns() > 0.985 * sample.wall_ns;
  }
  return was_undisturbed ? std::optional(std::max(0.0, least_ns)) : std::nullopt;
}

double usual_waits(const CommandRecord& record) {
  std::vector<double> waits;
  waits.reserve(record.samples.size());
  for (const CommandSample& sample : record.samples) waits.push_back(static_cast<double>(sample.usage.waits));
  return stats::Sample(waits).median();
}

// The same as the ratio of the plain means, where no time was left out.
double mean_change_of(const Comparison& row) {
  double before = 0;
  double after = 0;
  for (const PairReading& pair : row.pairs) {
    const double factor = std::exp((pair.median_log_ratio - pair.total_log_ratio) / 2);
    before += pair.base_score / factor;
    after += pair.new_score * factor;
  }
  return row.better == Better::higher ? before / after - 1 : after / before - 1;
}

}  // namespace

void leave_out_other_work(Comparison& row, const CommandRecord& base, const CommandRecord& candidate) {
  const std::optional<double> base_off_ns = least_time_off_cpu(base);
  const std::optional<double> new_off_ns = least_time_off_cpu(candidate);
  if (!row.metric.empty() || !base_off_ns || !new_off_ns) return;
  // The kernel may count the exit as a wait.
  const double free_waits = std::min({1.0, usual_waits(base), usual_waits(candidate)});
  for (std::size_t i = 0; i < row.pairs.size(); ++i) {
    const CommandSample& before = base.samples[i];
    const CommandSample& after = candidate.samples[i];
    if (static_cast<double>(std::max(before.usage.waits, after.usage.waits)) > free_waits) continue;
    row.pairs[i].median_log_ratio =
        log_cost(after.cpu_ns() + *new_off_ns) - log_cost(before.cpu_ns() + *base_off_ns);
  }
}

std::optional<Comparison> row_of_runs(const Result& base, const Result& candidate, const std::string& label,
                                      double threshold) {
  if (!label.empty() && (!base.secondary.contains(label) || !candidate.secondary.contains(label)))
    return std::nullopt;
  const Metric& before = label.empty() ? base.primary : base.secondary.at(label);
  const Metric& after = label.empty() ? candidate.primary : candidate.secondary.at(label);
  Comparison row{.id = candidate.id, .metric = label, .unit = after.unit, .threshold = threshold};
  row.better = after.better;
  if (base.id != candidate.id) row.base_id = base.id;
  for (std::size_t i = 0; i < std::min(before.raw.size(), after.raw.size()); ++i) {
    const double from = before.raw[i].front();
    const double to = after.raw[i].front();
    const double log_ratio = (row.better == Better::higher ? -1 : 1) * (log_cost(to) - log_cost(from));
    if (!std::isnan(from + to)) row.pairs.push_back({from, to, log_ratio, log_ratio});
  }
  if (!label.empty() && row.pairs.empty()) return std::nullopt;
  return row;
}

bool judge_runs(Comparison& row, double alpha) {
  if (row.pairs.empty()) return false;
  const bool has_zero = std::ranges::any_of(
      row.pairs, [](const PairReading& pair) { return pair.base_score == 0 || pair.new_score == 0; });
  const stats::Interval totals = interval_of_totals(row, has_zero ? alpha : share_of_plain_mean * alpha);
  const stats::Interval usual =
      has_zero ? totals
               : stats::trimmed_mean_interval(column(row, &PairReading::median_log_ratio),
                                              (1 - share_of_plain_mean) * alpha);
  judge_interval(row, totals);
  const Verdict by_totals = row.verdict;
  const double mean_change = mean_change_of(row);
  judge_interval(row, usual);

  // Trimming drops the runs that other work has delayed, but also the rare ones that are slow by themselves.
  const bool totals_decide =
      has_zero || (is_change(by_totals) && (by_totals != row.verdict || !totals.holds(usual.estimate))) ||
      (row.verdict == Verdict::same && std::abs(mean_change) > row.threshold);
  if (totals_decide) judge_interval(row, totals);
  row.basis = totals_decide ? "totals" : "medians";

  // The new score follows from the change, which is far more exact than either score.
  const std::vector<double> base_scores = column(row, &PairReading::base_score);
  row.base_score = totals_decide ? stats::Sample(base_scores).mean() : stats::trimmed_mean(base_scores);
  row.new_score = totals_decide                  ? stats::Sample(column(row, &PairReading::new_score)).mean()
                  : row.better == Better::higher ? row.base_score / (1 + row.change)
                                                 : row.base_score * (1 + row.change);
  return row.verdict == Verdict::same || row.change_confidence[0] > row.threshold ||
         row.change_confidence[1] < -row.threshold;
}

}  // namespace benchrun::runner
