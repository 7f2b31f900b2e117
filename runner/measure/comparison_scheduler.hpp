#pragma once

#include <deque>
#include <functional>
#include <set>
#include <vector>

#include "measure/paired_comparison.hpp"

namespace benchrun::runner {

// Spends the budget. The open comparison that has had the least time runs the next pair, so that all of them
// are spread over the same stretch of time.
class ComparisonScheduler {
 public:
  // Notes in `document` the libraries that each side loads.
  ComparisonScheduler(Host& host, Log& log, Layouts& layouts, const ComparisonPlan& plan,
                      const ComparisonChoices& choices, ComparisonDocument& document);

  // False if -foe stopped it. Throws Interrupted, or InputError if a fork cannot be started;
  // what has finished is kept.
  bool run(const std::function<void()>& after_pair);

  // Shows which rows a match of another shard has.
  std::vector<Comparison> rows_of_one_pair(const Match& match);

  // Worst first.
  std::vector<Comparison> rows() const;
  std::vector<Result> new_results() const;

 private:
  bool has_time(std::size_t index);
  void announce(std::size_t index);

  bool fail_on_error_;

  double budget_ns_;
  double total_budget_ns_;
  bool may_extend_;
  std::set<std::size_t> extended_;
  double spent_ns_ = 0;
  std::size_t ended_ = 0;
  ComparisonContext context_;
  std::deque<PairedComparison> comparisons_;
};

}  // namespace benchrun::runner
