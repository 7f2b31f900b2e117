#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "console/estimate_log.hpp"
#include "measure/jobs.hpp"
#include "measure/scheduled_match.hpp"

namespace benchrun::runner {

// Spends the budget. Every match first gets its pilot. Then the open match that has had the least time runs
// the next pairs, so that each is spread over a stretch of time.
class ComparisonScheduler {
 public:
  // Notes in `document` the libraries that each side loads. With more than one of `job_cpus`, pairs run side
  // by side on them.
  ComparisonScheduler(Host& host, Log& log, Layouts& layouts, const ComparisonPlan& plan,
                      const ComparisonChoices& choices, ComparisonDocument& document,
                      std::vector<int> job_cpus = {});

  // False if -foe stopped it. Throws Interrupted, or InputError if a fork cannot be started;
  // what has finished is kept.
  bool run(const std::function<void()>& after_pair);

  // Shows which rows a match of another shard has.
  std::vector<Comparison> rows_of_one_pair(const Match& match);

  // Worst first.
  std::vector<Comparison> rows() const;
  std::vector<Result> new_results() const;

 private:
  struct Turn {
    std::size_t wave;  // 0 for pilots
    double weighted_time_ns;
    std::size_t index;

    bool operator<(const Turn& other) const {
      return std::tie(wave, weighted_time_ns, index) <
             std::tie(other.wave, other.weighted_time_ns, other.index);
    }
  };

  std::size_t job_count() const { return std::max<std::size_t>(1, job_cpus_.size()); }
  double elapsed_ns() const;
  void enqueue(std::size_t index);
  bool is_turn_of_one_alone() const;
  void run_side_by_side(const std::function<void()>& after_pair);
  void take_turn(std::set<Turn>& queue, SharedCpu& cpu, const std::function<void()>& after_pair);
  bool ends_now(ScheduledMatch& match);
  void update_estimate(const ScheduledMatch& next);

  bool fail_on_error_;
  bool min_pairs_beat_total_;
  std::vector<int> job_cpus_;
  double total_budget_ns_;
  MatchBudget budget_;
  ComparisonContext context_;
  std::deque<ScheduledMatch> matches_;
  std::vector<std::size_t> waves_;  // of each match

  std::set<Turn> side_by_side_;
  std::set<Turn> alone_;
  std::set<ScheduledMatch*> running_;
  std::optional<Jobs> jobs_;
  bool stopped_ = false;
  std::size_t ended_ = 0;

  double start_ns_ = 0;
  double next_estimate_ns_ = 0;
  double expected_ns_ = 0;
  EstimateLog estimates_;
};

}  // namespace benchrun::runner
