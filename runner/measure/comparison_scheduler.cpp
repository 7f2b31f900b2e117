#include "measure/comparison_scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "analysis/verdict.hpp"
#include "plan/trials.hpp"

namespace benchrun::runner {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// Where no budget was given, for the few rows on which the exit status may hang.
constexpr double extended_budget_ns = 6e9;
constexpr std::size_t default_min_pairs = 10;
// What happens in one process of four shows in 99 of 100 samples of this size.
constexpr std::size_t default_min_pairs_for_same = 16;
constexpr std::size_t default_layouts = 256;
// Each time that the jobs make way for a match that runs alone, they wait for each other.
constexpr double shortest_time_side_by_side_ns = 1e9;
constexpr double time_between_estimates_ns = 0.1e9;

// Added benchmarks are measured afterwards, out of the same budget.
double total_budget_of(const ComparisonChoices& choices, const ComparisonPlan& plan) {
  if (!choices.total_budget) return unlimited;
  const auto total_ns = static_cast<double>(choices.total_budget->ns);
  double added_ns = 0;
  for (const Run& run : plan.added) added_ns += run.trial.settings.forks * nominal_fork_ns(run.trial);
  return total_ns - std::min(added_ns, total_ns / 2);
}

MatchBudget budget_of(const ComparisonChoices& choices, double share_of_total_ns) {
  const double own_ns = choices.budget ? static_cast<double>(choices.budget->ns) : default_budget_ns;
  const bool is_cut = share_of_total_ns < own_ns;
  if (choices.budget) return {own_ns, own_ns, std::min(own_ns, share_of_total_ns), is_cut};
  if (choices.total_budget) return {unlimited, unlimited, share_of_total_ns, is_cut};
  return {own_ns, extended_budget_ns, own_ns, false};
}

// Matches are finished a few at a time, drawn at random, so that the first show how long the rest will take.
std::vector<std::size_t> waves_of(std::size_t matches, std::size_t jobs, std::uint64_t seed) {
  const std::size_t size = std::max({std::size_t{8}, 2 * jobs, matches / 25});
  std::vector<std::size_t> waves;
  stats::Random random(seed);
  for (std::size_t i = 0; i < matches; ++i) {
    waves.push_back(1 + i / size);
    std::swap(waves.back(), waves[random.below(i + 1)]);
  }
  return waves;
}

}  // namespace

ComparisonScheduler::ComparisonScheduler(Host& host, Log& log, Layouts& layouts, const ComparisonPlan& plan,
                                         const ComparisonChoices& choices, ComparisonDocument& document,
                                         std::vector<int> job_cpus)
    : fail_on_error_(document.criteria.fail_on_error),
      min_pairs_beat_total_(choices.min_pairs.has_value()),
      job_cpus_(std::move(job_cpus)),
      total_budget_ns_(total_budget_of(choices, plan)),
      budget_(budget_of(choices, total_budget_ns_ * static_cast<double>(job_count()) /
                                     static_cast<double>(plan.matches.size()))),
      context_{.tools = {host, log, layouts, SharedCpu(host.cpus), budget_.share_ns},
               .alpha = table_alpha / static_cast<double>(plan.table_rows),
               .min_pairs = choices.min_pairs.value_or(default_min_pairs),
               .min_pairs_for_same = choices.min_pairs.value_or(default_min_pairs_for_same),
               .most_layouts = choices.layouts.value_or(default_layouts),
               .metrics = choices.metrics,
               .sides = {&document.base_side, &document.new_side}},
      waves_(choices.total_budget ? std::vector<std::size_t>(plan.matches.size(), 1)
                                  : waves_of(plan.matches.size(), job_count(), host.invocation()->seed)),
      estimates_(log) {
  for (const Match& match : plan.matches) matches_.emplace_back(match, context_, budget_);
}

std::vector<Comparison> ComparisonScheduler::rows_of_one_pair(const Match& match) {
  PairedComparison comparison(match, context_);
  while (comparison.pairs() == 0 && !comparison.is_decided()) comparison.run_pair(context_.tools.cpu);
  return comparison.rows();
}

double ComparisonScheduler::elapsed_ns() const { return context_.tools.host.launcher().now_ns() - start_ns_; }

bool ComparisonScheduler::run(const std::function<void()>& after_pair) {
  if (matches_.empty()) return true;
  start_ns_ = context_.tools.host.launcher().now_ns();
  context_.tools.log.line(
      fmt::format("# Comparing {} benchmark{}{}", matches_.size(), matches_.size() == 1 ? "" : "s",
                  job_count() > 1 ? fmt::format(", {} at a time", job_count()) : ""),
      Log::Tone::faint);
  for (std::size_t index = 0; index < matches_.size(); ++index) enqueue(index);
  while (!stopped_ && !(alone_.empty() && side_by_side_.empty())) {
    if (is_turn_of_one_alone()) {
      take_turn(alone_, context_.tools.cpu, after_pair);
    } else {
      run_side_by_side(after_pair);
    }
  }
  context_.tools.cpu.spread();
  return !stopped_;
}

void ComparisonScheduler::enqueue(std::size_t index) {
  const ScheduledMatch& match = matches_[index];
  const bool alone = job_count() == 1 || match.runs_alone();
  // Where time cannot run out, those that run alone come last, so that the jobs stop only once.
  const std::size_t wave = waves_[index] + (alone && total_budget_ns_ == unlimited ? matches_.size() : 0);
  const bool awaits_pilot = !match.comparison().has_pace() && !match.is_confirming();
  (alone ? alone_ : side_by_side_).insert({awaits_pilot ? 0 : wave, match.weighted_time_ns(), index});
}

bool ComparisonScheduler::is_turn_of_one_alone() const {
  return !alone_.empty() && (side_by_side_.empty() || *alone_.begin() < *side_by_side_.begin());
}

void ComparisonScheduler::run_side_by_side(const std::function<void()>& after_pair) {
  context_.tools.cpu.spread();
  if (!jobs_) jobs_.emplace(job_cpus_, context_.tools.host.cpus);
  const double earliest_end_ns = elapsed_ns() + shortest_time_side_by_side_ns;
  jobs_->run_on_each([&](SharedCpu& cpu) {
    try {
      while (!stopped_ && !side_by_side_.empty() &&
             (elapsed_ns() < earliest_end_ns || !is_turn_of_one_alone()))
        take_turn(side_by_side_, cpu, after_pair);
    } catch (...) {
      stopped_ = true;
      throw;
    }
  });
}

// A turn is one pair, or a whole block of layouts.
void ComparisonScheduler::take_turn(std::set<Turn>& queue, SharedCpu& cpu,
                                    const std::function<void()>& after_pair) {
  const std::size_t index = queue.extract(queue.begin()).value().index;
  ScheduledMatch& match = matches_[index];
  running_.insert(&match);
  bool ends = ends_now(match);
  for (bool goes_on = !ends; goes_on;) {
    if (running_.size() > 1) {
      for (ScheduledMatch* beside : running_) beside->note_other_jobs();
    }
    update_estimate(match);
    match.run_pair(cpu);
    ends = ends_now(match);
    stopped_ = stopped_ || (fail_on_error_ && ends && match.new_result().failure);
    if (!stopped_) after_pair();
    goes_on = !ends && !stopped_ && match.comparison().is_within_block() &&
              !(cpu.is_of_job() && match.runs_alone());
  }
  running_.erase(&match);
  if (match.start_confirmation_if_due(ends) || !ends) return enqueue(index);
  context_.tools.log.line(fmt::format("[{}/{}] {}: {}", ++ended_, matches_.size(),
                                      to_text(match.comparison().id()), match.outcome()));
}

bool ComparisonScheduler::ends_now(ScheduledMatch& match) {
  const PairedComparison& comparison = match.comparison();
  const bool owes = comparison.owes_pairs();
  const bool is_done = comparison.is_decided() || (!owes && !match.has_time());
  const bool out_of_total = !is_done && total_budget_ns_ != unlimited && !(owes && min_pairs_beat_total_) &&
                            elapsed_ns() + match.next_pair_ns() >= total_budget_ns_;
  if (is_done || out_of_total) match.end(out_of_total);
  return is_done || out_of_total;
}

void ComparisonScheduler::update_estimate(const ScheduledMatch& next) {
  const double now_ns = elapsed_ns();
  if (now_ns >= next_estimate_ns_) {
    std::vector<MatchTime> times;
    times.reserve(matches_.size());
    for (const ScheduledMatch& match : matches_) times.push_back(match.time());
    expected_ns_ = now_ns + time_left_ns(times, std::min(budget_.share_ns, default_budget_ns), job_count());
    if (!min_pairs_beat_total_) expected_ns_ = std::min(expected_ns_, total_budget_ns_);
    // The cost of an estimate grows with the matches, so it comes the more seldom.
    next_estimate_ns_ = now_ns + std::max(time_between_estimates_ns, 1e5 * static_cast<double>(times.size()));
    estimates_.update(now_ns / 1e9, expected_ns_ / 1e9);
  }
  context_.tools.log.show_progress(now_ns / (expected_ns_ + 1), (expected_ns_ - now_ns) / 1e9,
                                   to_text(next.comparison().id()));
}

std::vector<Comparison> ComparisonScheduler::rows() const {
  std::vector<Comparison> all;
  for (const ScheduledMatch& match : matches_) {
    for (Comparison& row : match.rows()) all.push_back(std::move(row));
  }
  sort_worst_first(all);
  return all;
}

std::vector<Result> ComparisonScheduler::new_results() const {
  std::vector<Result> results;
  for (const ScheduledMatch& match : matches_) {
    Result result = match.new_result();
    if (result.primary.count > 0 || result.failure || result.skip_reason)
      results.push_back(std::move(result));
  }
  return results;
}

}  // namespace benchrun::runner
