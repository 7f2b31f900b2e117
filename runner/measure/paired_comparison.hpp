#pragma once

#include <array>
#include <string>
#include <vector>

#include "analysis/result_builder.hpp"
#include "console/log.hpp"
#include "measure/fork_pair.hpp"
#include "measure/host.hpp"
#include "measure/shared_cpu.hpp"
#include "model/comparison.hpp"
#include "plan/comparison_plan.hpp"
#include "plan/slicing.hpp"
#include "stats/looks.hpp"

namespace benchrun::runner {

// What all comparisons of one comparison share.
struct ComparisonContext {
  Host& host;
  Log& log;
  SharedCpu cpu;
  stats::Looks looks;  // for one row
  double budget_ns;    // that a comparison can expect
  std::array<ComparisonSide*, 2> sides;
  std::vector<std::string> metrics;
};

// One benchmark's base against its new side, pair after pair. Index 0 is the base.
class PairedComparison {
 public:
  PairedComparison(const Match& match, ComparisonContext& context);

  void run_pair();

  const RunId& id() const { return runs_[1]->trial.id; }
  std::size_t pairs() const { return pairs_; }
  double spent_ns() const { return spent_ns_; }
  double last_pair_ns() const { return last_pair_ns_; }
  bool is_decided() const { return settled_ || broken_; }

  // Judged on the pairs so far.
  std::vector<Comparison> rows() const;
  Result new_result() const { return builders_[1].result(); }

 private:
  using Outcomes = std::array<SideOutcome, 2>;

  SideRequest side_request(std::size_t side, const SliceShape& shape, const std::vector<int>& cpus) const;
  Outcomes run_forks(const SliceShape& shape, const std::vector<int>& cpus, std::size_t first);
  bool cannot_live_twice(const Outcomes& outcomes, const std::vector<int>& cpus);
  void record_early_end(Outcomes& outcomes, const std::vector<int>& cpus);
  void log_failure(std::size_t side, const ForkMeasurement& fork) const;
  bool learn_pace(const Outcomes& outcomes, double elapsed_ns);
  void record_pair(const Outcomes& outcomes, std::size_t first);
  std::uint64_t seed() const;

  std::array<const Run*, 2> runs_;
  ComparisonContext& context_;
  std::array<ResultBuilder, 2> builders_;
  std::vector<Comparison> rows_;
  std::size_t attempts_ = 0;
  stats::Random random_;
  Pace pace_;
  std::size_t pairs_ = 0;
  std::size_t first_side_;
  double spent_ns_ = 0;
  double last_pair_ns_ = 0;
  std::size_t base_failures_ = 0;
  Failure last_base_failure_;
  bool has_pace_ = false;
  bool unsliced_;
  bool has_background_work_ = false;
  bool settled_ = false;
  bool broken_ = false;
};

}  // namespace benchrun::runner
