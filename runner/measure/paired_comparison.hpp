#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/pair_samples.hpp"
#include "analysis/result_builder.hpp"
#include "measure/pair_runner.hpp"
#include "measure/setup_log.hpp"
#include "model/comparison.hpp"

namespace benchrun::runner {

// What all matches of one comparison share.
struct ComparisonContext {
  PairTools tools;
  double alpha;  // one row's share of the error rate
  std::size_t min_pairs;
  std::size_t min_pairs_for_same;  // to stop early
  std::size_t most_layouts;
  std::vector<std::string> metrics;
  std::array<ComparisonSide*, 2> sides;
};

// One match, pair after pair: decides which pair comes next, and makes the rows from them.
class PairedComparison {
 public:
  PairedComparison(const Match& match, ComparisonContext& context);

  // With --setups: all pairs of one setup, so that no original is left waiting.
  void run_pair(SharedCpu& cpu);

  const RunId& id() const { return match_.candidate.trial.id; }
  std::size_t pairs() const { return pairs_; }
  double spent_ns() const { return spent_ns_; }
  double last_pair_ns() const { return last_pair_ns_; }
  bool is_decided() const { return settled_ || broken_ || (is_copied() && setups_.done == setups_.wanted); }
  bool is_copied() const { return setups_.wanted > 0; }
  // What its remaining setups will probably take, with their pairs.
  double expected_for_setups_ns() const;
  std::size_t setups() const { return setups_.done; }
  bool has_pace() const { return runner_.has_pace(); }
  // Beside other jobs, a `slower` would have to be confirmed on as many setups again.
  bool needs_machine() const { return runner_.needs_machine() || is_copied(); }
  // What it will probably take from now until it has so many pairs.
  double expected_ns(std::size_t pairs) const;
  // Whether it has yet to run the pairs that it needs whatever the budget.
  bool owes_pairs() const;
  // Whether it has had few pairs, or is open and either leans to a change or had to repeat its long pair.
  bool deserves_more_time() const;
  // What a layout costs depends on the moment, so the layouts of a block even out best if they run in a row.
  bool is_within_block() const;

  // Judged on the pairs so far.
  std::vector<Comparison> rows() const;
  Result new_result() const;

 private:
  struct Builders {
    ResultBuilder base;
    ResultBuilder candidate;
    ResultBuilder long_parts;  // of the new side

    ResultBuilder& of(std::size_t side) { return side == 0 ? base : candidate; }
  };

  struct Setups {
    std::size_t wanted = 0;  // 0 where each fork has its own
    std::size_t done = 0;
    std::optional<Warning> failed_copy;
  };

  void start_rows();
  std::optional<std::size_t> layout_for(std::size_t number) const;
  void run_own_pair(SharedCpu& cpu);
  void record(const PairOutcome& outcome, std::optional<std::size_t> layout);
  void plan_setups();
  void run_setup(SharedCpu& cpu);
  bool run_copies(SharedCpu& cpu, SharedSetups& shared, PairLife life);
  void stop_copying(const std::string& obstacle);
  bool wants_linked_pair() const;
  std::size_t long_pair_index() const;
  PairLife next_life() const;
  void record_pair(const PairOutcome& outcome, std::optional<std::size_t> layout);
  void record_early_end(const PairOutcome& outcome);
  void look_at_rows(bool reviews_long_pairs);
  void judge(Comparison& row, const PairSamples& samples) const;
  void add_warnings(Comparison& row, const PairSamples& samples) const;

  const Match& match_;
  ComparisonContext& context_;
  PairRunner runner_;
  std::optional<std::string> layout_obstacle_;  // unknown before the first pair; empty if there are layouts

  SetupLog setup_log_;
  Setups setups_;

  std::optional<Builders> builders_;
  std::vector<Comparison> rows_;
  std::vector<double> linked_ratios_;  // of the score, in pairs that ran the files as linked
  std::size_t pairs_ = 0;
  std::size_t long_pairs_ = 0;
  bool long_pairs_lead_ = false;       // they do not agree with the short ones
  std::size_t pairs_led_by_long_ = 0;  // meant to be long; very slow calls may leave no room for a long part
  bool brief_pairs_do_ = false;
  bool settled_ = false;

  std::size_t base_failures_ = 0;
  Failure last_base_failure_;
  bool broken_ = false;
  double spent_ns_ = 0;
  double last_pair_ns_ = 0;
};

}  // namespace benchrun::runner
