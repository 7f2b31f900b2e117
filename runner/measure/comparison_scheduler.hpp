#pragma once

#include "measure/host.hpp"
#include "measure/paired_comparison.hpp"

namespace benchrun::runner {

// What the scheduler needs to know of a comparison.
struct ComparisonSize {
  std::size_t matches = 0;
  std::size_t table_rows = 0;  // of all shards
  double reserved_ns = 0;      // of a total budget, for what follows the pairs
  std::vector<int> job_cpus;   // with more than one, pairs run side by side on them
  bool has_fixed_count = false;
  bool is_ranked = false;  // the first matches are the likeliest to show a change
};

// Spends the time of a comparison on its matches, whether their pairs are forks or commands.
class ComparisonScheduler {
 public:
  ComparisonScheduler(Host& host, Events& events, const ComparisonChoices& choices, ComparisonSize size);

  const ComparisonRules& rules() const { return rules_; }
  SharedCpu& cpu() { return cpu_; }
  void add(std::unique_ptr<PairSource> source);

  // False if `fail_on_error` stopped it. Throws Interrupted, or InputError if nothing can be started; what
  // has finished is kept.
  bool run(bool fail_on_error, const std::function<void()>& after_pair);

  // Adds the rows, worst first, and what there is to say of the time that they lacked.
  void add_rows_to(ComparisonDocument& document) const;
  std::vector<Comparison> rows() const;
  std::vector<Result> new_results() const;

 private:
  // The least has the next turn.
  struct Turn {
    std::size_t rank;  // 0 for a first glance
    double cost_ns;
    std::size_t layout;  // of a match that shares its setup
    std::size_t index;

    bool operator<(const Turn& other) const {
      return std::tie(rank, cost_ns, layout, index) <
             std::tie(other.rank, other.cost_ns, other.layout, other.index);
    }
  };

  struct Entry {
    PairedComparison comparison;
    std::size_t wave = 0;
    bool had_glance = false;
    std::size_t further_rows = 0;
    std::optional<double> cost_in_group_ns;
  };

  // Of the matches that share a setup.
  struct Group {
    double first_cost_ns = 0;
    double all_ns = 0;
  };

  std::size_t job_count() const { return std::max<std::size_t>(1, job_cpus_.size()); }
  double elapsed_ns() const { return host_.now_ns() - start_ns_; }
  double patience_ns() const;
  double cost_in_group_ns(Entry& entry);
  Turn turn_of(std::size_t index);
  void enqueue(std::size_t index);
  bool is_turn_of_one_alone() const;
  void run_side_by_side();
  void take_turn(std::set<Turn>& queue, SharedCpu& cpu);
  bool is_out_of_total(const PairedComparison& match) const;
  bool keeps_turn(Entry& entry, const SharedCpu& cpu) const;
  void report_progress(const RunId& next);

  Host& host_;
  Events& events_;
  std::vector<int> job_cpus_;
  double total_budget_ns_;
  bool is_ranked_;
  ComparisonRules rules_;
  SharedCpu cpu_;
  std::deque<Entry> entries_;
  std::map<std::size_t, Group> groups_;

  std::set<Turn> side_by_side_;
  std::set<Turn> alone_;
  std::set<PairedComparison*> running_;
  std::optional<Jobs> jobs_;
  std::function<void()> after_pair_;
  bool fail_on_error_ = false;
  bool stopped_ = false;
  std::size_t ended_ = 0;

  double start_ns_ = 0;
  double next_estimate_ns_ = 0;
  Progress estimate_;
};

}  // namespace benchrun::runner
