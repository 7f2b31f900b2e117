#include "measure/comparison_scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

#include "analysis/verdict.hpp"

namespace benchrun::runner {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr double default_budget_ns = 2e9;
constexpr int default_min_pairs = 10;

double budget_of(const CompareOptions& options) {
  if (options.budget) return static_cast<double>(options.budget->ns);
  return options.total_budget ? unlimited : default_budget_ns;
}

}  // namespace

ComparisonScheduler::ComparisonScheduler(Host& host, Log& log, const std::vector<Match>& matches,
                                         std::size_t table_rows, ComparisonDocument& report)
    : options_(host.options),
      min_pairs_(options_.compare.min_pairs.value_or(default_min_pairs)),
      budget_ns_(budget_of(options_.compare)),
      total_budget_ns_(options_.compare.total_budget ? static_cast<double>(options_.compare.total_budget->ns)
                                                     : unlimited),
      arena_{host,
             log,
             SharedCpu(host.cpus),
             stats::Looks(table_alpha / static_cast<double>(table_rows), min_pairs_),
             std::min(budget_ns_, total_budget_ns_ / static_cast<double>(matches.size())),
             {&report.base_side, &report.new_side}} {
  for (const auto& [base, candidate] : matches) contests_.emplace_back(*base, *candidate, arena_);
}

bool ComparisonScheduler::has_time(const PairedComparison& contest) const {
  const double next_ns = contest.last_pair_ns() / 2;
  return contest.spent_ns() + next_ns < budget_ns_ && spent_ns_ + next_ns < total_budget_ns_;
}

void ComparisonScheduler::play(const std::function<void()>& after_pair) {
  Log& log = arena_.log;
  const auto most_ns = [this](double open, double open_spent_ns) {
    return std::max(0.0, std::min(open * budget_ns_ - open_spent_ns, total_budget_ns_ - spent_ns_));
  };
  if (contests_.empty()) return;
  log.line(fmt::format(
               "# Expected duration: up to {} for {} benchmark{}, with at least {} pairs of processes each",
               duration_text(most_ns(static_cast<double>(contests_.size()), 0) / 1e9), contests_.size(),
               contests_.size() == 1 ? "" : "s", min_pairs_),
           Log::Tone::faint);

  using Waiting = std::pair<double, std::size_t>;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> open;
  for (std::size_t i = 0; i < contests_.size(); ++i) open.emplace(0, i);
  double ended_ns = 0;
  while (!open.empty()) {
    const std::size_t index = open.top().second;
    PairedComparison& contest = contests_[index];
    if (contest.is_decided() || (contest.pairs() >= min_pairs_ && !has_time(contest))) {
      open.pop();
      ended_ns += contest.spent_ns();
      announce(contest);
      continue;
    }
    const double left_ns = most_ns(static_cast<double>(open.size()), spent_ns_ - ended_ns);
    log.show_progress(spent_ns_ / (spent_ns_ + left_ns + 1), left_ns / 1e9, to_text(contest.id()));
    contest.play_pair();
    spent_ns_ += contest.last_pair_ns();
    open.pop();
    open.emplace(contest.is_decided() ? 0 : contest.spent_ns(), index);
    if (options_.fail_on_error && contest.is_decided() && contest.new_result().failure)
      return announce(contest);
    after_pair();
  }
}

void ComparisonScheduler::announce(const PairedComparison& contest) {
  const std::vector<Comparison> rows = contest.rows();
  std::string line = fmt::format("[{}/{}] {}: {}", ++ended_, contests_.size(), to_text(contest.id()),
                                 rows.empty() ? "no score" : name_of(rows.front().verdict));
  if (!rows.empty() && !std::isnan(rows.front().change))
    line += fmt::format(" ({:+.2f}%)", 100 * rows.front().change);
  line += fmt::format(" after {} pairs in {}", contest.pairs(), duration_text(contest.spent_ns() / 1e9));
  if (contest.pairs() == min_pairs_ && contest.spent_ns() > arena_.budget_ns) {
    line += fmt::format("; over the budget, to reach the minimum of {} pairs", min_pairs_);
  }
  arena_.log.line(line);
}

std::vector<Comparison> ComparisonScheduler::rows() const {
  std::vector<Comparison> all;
  for (const PairedComparison& contest : contests_) {
    for (Comparison& row : contest.rows()) all.push_back(std::move(row));
  }
  sort_worst_first(all);
  return all;
}

std::vector<Result> ComparisonScheduler::new_results() const {
  std::vector<Result> results;
  for (const PairedComparison& contest : contests_) {
    Result result = contest.new_result();
    if (result.primary.count > 0 || result.failure || result.skip_reason)
      results.push_back(std::move(result));
  }
  return results;
}

}  // namespace benchrun::runner
