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

// Where no budget was given, for the few rows on which the exit status may hang.
constexpr double extended_budget_ns = 6e9;
constexpr std::size_t default_min_pairs = 10;
// What happens in one process of four shows in 99 of 100 samples of this size.
constexpr std::size_t default_min_pairs_for_same = 16;
constexpr std::size_t default_layouts = 256;

double budget_of(const ComparisonChoices& choices) {
  if (choices.budget) return static_cast<double>(choices.budget->ns);
  return choices.total_budget ? unlimited : default_budget_ns;
}

}  // namespace

ComparisonScheduler::ComparisonScheduler(Host& host, Log& log, Layouts& layouts, const ComparisonPlan& plan,
                                         const ComparisonChoices& choices, ComparisonDocument& document)
    : fail_on_error_(document.criteria.fail_on_error),

      budget_ns_(budget_of(choices)),
      total_budget_ns_(choices.total_budget ? static_cast<double>(choices.total_budget->ns) : unlimited),
      may_extend_(!choices.budget),
      context_{.tools = {host, log, layouts, SharedCpu(host.cpus),
                         std::min(budget_ns_, total_budget_ns_ / static_cast<double>(plan.matches.size()))},
               .alpha = table_alpha / static_cast<double>(plan.table_rows),
               .min_pairs = choices.min_pairs.value_or(default_min_pairs),
               .min_pairs_for_same = choices.min_pairs.value_or(default_min_pairs_for_same),
               .most_layouts = choices.layouts.value_or(default_layouts),
               .metrics = choices.metrics,
               .sides = {&document.base_side, &document.new_side}} {
  for (const Match& match : plan.matches) comparisons_.emplace_back(match, context_);
}

std::vector<Comparison> ComparisonScheduler::rows_of_one_pair(const Match& match) {
  PairedComparison comparison(match, context_);
  while (comparison.pairs() == 0 && !comparison.is_decided()) comparison.run_pair();
  return comparison.rows();
}

bool ComparisonScheduler::has_time(std::size_t index) {
  const PairedComparison& comparison = comparisons_[index];
  const double next_ns = comparison.last_pair_ns() / 2;
  if (spent_ns_ + next_ns >= total_budget_ns_) return false;
  if (comparison.spent_ns() + next_ns < budget_ns_) return true;
  // Asked once, so that a row cannot stop at the moment when noise favours a verdict.
  if (may_extend_ && !extended_.contains(index) && comparison.deserves_more_time()) extended_.insert(index);
  return extended_.contains(index) && comparison.spent_ns() + next_ns < extended_budget_ns;
}

bool ComparisonScheduler::run(const std::function<void()>& after_pair) {
  Log& log = context_.tools.log;
  const auto most_ns = [this](double open, double open_spent_ns) {
    return std::max(0.0, std::min(open * budget_ns_ - open_spent_ns, total_budget_ns_ - spent_ns_));
  };
  if (comparisons_.empty()) return true;
  log.line(
      fmt::format(
          "# Expected duration: up to about {} for {} benchmark{}, with at least {} pairs of processes each",
          duration_text(most_ns(static_cast<double>(comparisons_.size()), 0) / 1e9), comparisons_.size(),
          comparisons_.size() == 1 ? "" : "s", context_.min_pairs),
      Log::Tone::faint);

  using Waiting = std::pair<double, std::size_t>;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> open;
  for (std::size_t i = 0; i < comparisons_.size(); ++i) open.emplace(0, i);
  double ended_ns = 0;
  while (!open.empty()) {
    const std::size_t index = open.top().second;
    PairedComparison& comparison = comparisons_[index];
    if (comparison.is_decided() || (!comparison.owes_pairs() && !has_time(index))) {
      open.pop();
      ended_ns += comparison.spent_ns();
      announce(index);
      continue;
    }
    const double left_ns = most_ns(static_cast<double>(open.size()), spent_ns_ - ended_ns);
    log.show_progress(spent_ns_ / (spent_ns_ + left_ns + 1), left_ns / 1e9, to_text(comparison.id()));
    comparison.run_pair();
    spent_ns_ += comparison.last_pair_ns();
    open.pop();
    open.emplace(comparison.is_decided() || comparison.is_within_block() ? -1 : comparison.spent_ns(), index);
    if (fail_on_error_ && comparison.is_decided() && comparison.new_result().failure) {
      announce(index);
      break;
    }
    after_pair();
  }
  context_.tools.cpu.spread();
  return open.empty();
}

void ComparisonScheduler::announce(std::size_t index) {
  const PairedComparison& comparison = comparisons_[index];
  const std::vector<Comparison> rows = comparison.rows();
  std::string line = fmt::format("[{}/{}] {}: {}", ++ended_, comparisons_.size(), to_text(comparison.id()),
                                 rows.empty() ? "no score" : name_of(rows.front().verdict));
  if (!rows.empty() && !std::isnan(rows.front().change))
    line += fmt::format(" ({:+.2f}%)", 100 * rows.front().change);
  line +=
      fmt::format(" after {} pairs in {}", comparison.pairs(), duration_text(comparison.spent_ns() / 1e9));
  if (comparison.spent_ns() - comparison.last_pair_ns() > context_.tools.budget_ns &&
      comparison.spent_ns() > std::min(budget_ns_, total_budget_ns_))
    line += extended_.contains(index) ? "; it was open, and got more time"
                                      : "; over the budget, to reach the minimum of pairs";
  context_.tools.log.line(line);
}

std::vector<Comparison> ComparisonScheduler::rows() const {
  std::vector<Comparison> all;
  for (const PairedComparison& comparison : comparisons_) {
    for (Comparison& row : comparison.rows()) all.push_back(std::move(row));
  }
  sort_worst_first(all);
  return all;
}

std::vector<Result> ComparisonScheduler::new_results() const {
  std::vector<Result> results;
  for (const PairedComparison& comparison : comparisons_) {
    Result result = comparison.new_result();
    if (result.primary.count > 0 || result.failure || result.skip_reason)
      results.push_back(std::move(result));
  }
  return results;
}

}  // namespace benchrun::runner
