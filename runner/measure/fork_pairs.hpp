#pragma once

#include "analysis/scores.hpp"
#include "measure/pair_runner.hpp"
#include "measure/shared_originals.hpp"

namespace benchrun::runner {

// The pairs of one benchmark: runs them in their layouts, and makes its rows from them.
class ForkPairs final : public PairSource {
 public:
  // Notes in `sides` the libraries that each loads.
  ForkPairs(const Match& match, PairTools& tools, SharedOriginals& originals,
            const ComparisonChoices& choices, std::array<ComparisonSide*, 2> sides);

  const RunId& id() const override { return match_.candidate.trial.id; }
  PairNeeds needs() const override;
  std::optional<double> expected_ns(PairLife life) const override;
  PairEnd run_pair(const PairOrder& order, SharedCpu& cpu) override;
  void drop_pairs() override;
  void end() override { originals_.close(sharing_); }
  std::vector<Comparison> rows() const override;
  Doubt doubt() const override { return runner_.cpu_use.doubt(id().threads, tools_.host.cpu_count()); }
  void add_remarks(Comparison& row) const override;
  Result new_result(bool from_long_slices) const override;

 private:
  using End = PairEnd::Kind;

  double budget_ns() const;
  bool wants_linked_pair() const;
  bool shares_originals() const { return least_setups_ == 0 && sharing_.shares(); }
  PairEnd run_own_pair(const PairOrder& order, std::optional<std::size_t> layout, SharedCpu& cpu);
  PairOutcome run_copies(const PairOrder& order, std::optional<std::size_t> layout,
                         SharedOriginals::Lease lease, SharedCpu& cpu);
  bool is_primer_harmless(const PairOutcome& primed, std::optional<std::size_t> layout,
                          SharedOriginals::Generation& generation, SharedCpu& cpu);
  std::optional<PairReading> score_of(const PairOutcome& outcome) const;
  End run_setup(const PairOrder& order, std::optional<std::size_t> layout, SharedCpu& cpu,
                SharedSetups& shared);
  End stop_copying(const std::string& obstacle);
  End record(const PairOutcome& outcome, std::optional<std::size_t> layout);
  void record_pair(const PairOutcome& outcome, std::optional<std::size_t> layout);
  End record_early_end(const PairOutcome& outcome);
  void add_warnings(Comparison& row) const;

  const Match& match_;
  PairTools& tools_;
  const ComparisonChoices& choices_;
  std::array<ComparisonSide*, 2> sides_;
  PairRunner runner_;
  std::optional<RowPlacing> placing_;  // from the first pair on
  SetupAdvice setup_advice_;
  std::size_t least_setups_ = 0;  // 0 where each fork has its own
  std::size_t setups_done_ = 0;
  double last_setup_ns_ = 0;  // with its pairs
  std::optional<Warning> failed_copy_;
  SharedOriginals& originals_;
  SharedOriginals::Row& sharing_;
  SharedSetups copies_;  // of shared originals
  bool shares_pages_ = true;
  double share_ns_ = 0;  // of the setups of those, for each pair
  const Match* checked_primer_ = nullptr;
  double checking_ns_ = 0;
  bool was_misled_ = false;  // by that, in the latest pair

  std::vector<ResultBuilder> builders_;      // of each side
  std::optional<ResultBuilder> long_parts_;  // of the new side
  std::vector<Comparison> rows_;
  std::vector<double> linked_ratios_;  // of the score, in pairs that ran the files as linked
  std::set<std::size_t> layouts_seen_;
  int pairs_ = 0;
  int long_pairs_ = 0;
  int base_failures_ = 0;
  Failure last_base_failure_;
  bool ran_on_one_cpu_ = false;  // one of those pairs
  bool is_broken_ = false;
};

}  // namespace benchrun::runner
