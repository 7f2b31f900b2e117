#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "measure/paired_comparison.hpp"

namespace benchrun::runner {

// Spends the budget: the open contest that has had the least time plays the next pair, so that all of them
// see the same stretch of the machine's moods.
class ComparisonScheduler {
 public:
  using Match = std::pair<const Run*, const Run*>;

  // `table_rows` counts the rows of all shards, which share one error rate.
  ComparisonScheduler(Host& host, Log& log, const std::vector<Match>& matches, std::size_t table_rows,
                      ComparisonDocument& report);

  // Throws Interrupted, or InputError if a fork cannot be started; what has finished is kept.
  void play(const std::function<void()>& after_pair);

  // Worst first.
  std::vector<Comparison> rows() const;
  std::vector<Result> new_results() const;

 private:
  bool has_time(const PairedComparison& contest) const;
  void announce(const PairedComparison& contest);

  const Options& options_;
  std::size_t min_pairs_;
  double budget_ns_;
  double total_budget_ns_;
  double spent_ns_ = 0;
  std::size_t ended_ = 0;
  ComparisonContext arena_;
  std::deque<PairedComparison> contests_;
};

}  // namespace benchrun::runner
