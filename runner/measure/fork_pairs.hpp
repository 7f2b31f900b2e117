#pragma once

#include "analysis/slices.hpp"
#include "measure/pair_runner.hpp"
#include "measure/shared_originals.hpp"
#include "plan/fork_order.hpp"

namespace benchrun::runner {

// The pairs of one benchmark: runs them in their layouts, and makes its rows from them.
class ForkPairs final : public PairSource {
 public:
  // Notes in `sides` the libraries that each loads.
  ForkPairs(const Match& match, PairTools& tools, SharedOriginals& originals,
            const ComparisonChoices& choices, std::array<ComparisonSide*, 2> sides)
      : match_(match),
        tools_(tools),
        choices_(choices),
        sides_(sides),
        runner_(match, tools),
        setup_advice_(tools.events, id()),
        originals_(originals),
        sharing_(originals.add(match)) {
    const auto asked = static_cast<std::size_t>(match.candidate.trial.settings.setups);
    if (asked > 0) least_setups_ = std::max(asked, fewest_setups);
    drop_pairs();
  }

  const RunId& id() const override { return match_.candidate.trial.id; }

  // Beside other jobs, a `slower` would have to be confirmed on as many setups again.
  PairNeeds needs() const override {
    return {.machine = runner_.needs_machine() || least_setups_ > 0,
            .setups = least_setups_,
            .shared_setup = shares_originals() ? sharing_.group.number : 0};
  }

  std::optional<double> expected_ns(PairLife life) const override {
    if (!runner_.has_pace()) return std::nullopt;
    return least_setups_ > 0 ? last_setup_ns_
                             : runner_.expected_ns(life) + (shares_originals() ? share_ns_ : 0);
  }

  PairEnd run_pair(const PairOrder& order, SharedCpu& cpu) override {
    runner_.budget_ns = budget_ns();
    if (!placing_) placing_.emplace(choices_, [this] { return tools_.layouts.obstacle(match_); });
    runner_.placing = placing_->placing().value_or(Placing::copied);
    const auto layout = placing_->placing() ? std::optional(order.layout) : std::nullopt;
    if (least_setups_ == 0) return run_own_pair(order, layout, cpu);
    SharedSetups shared;
    const End end = run_setup(order, layout, cpu, shared);
    return {end, shared[0].setup_ns + shared[1].setup_ns};
  }

  void drop_pairs() override {
    builders_.clear();
    for (const Run* run : {&match_.base, &match_.candidate})
      builders_.emplace_back(*run, tools_.host.invocation());
    long_parts_.emplace(match_.candidate, tools_.host.invocation());
    rows_.clear();
    const TrialSpec& trial = match_.candidate.trial;
    for (std::string& label : row_labels(match_.candidate, choices_.metrics)) {
      rows_.push_back({.id = id(),
                       .metric = std::move(label),
                       .unit = score_unit(trial),
                       .threshold = trial.settings.threshold});
      if (match_.base.trial.id != id()) rows_.back().base_id = match_.base.trial.id;
    }
    pairs_ = long_pairs_ = 0;
    setups_done_ = 0;
    ran_on_one_cpu_ = false;
    layouts_seen_.clear();
  }

  void end() override { originals_.close(sharing_); }

  std::vector<Comparison> rows() const override {
    if (!is_broken_) return rows_;
    const std::array results{builders_[0].result(), builders_[1].result()};
    Comparison row = rows_.front();
    row.base_score = results[0].primary.unit == row.unit ? results[0].primary.score : not_a_number;
    row.new_score = results[1].primary.score;
    mark_unmeasured(row, results[0], results[1]);
    return {row};
  }

  Doubt doubt() const override { return runner_.cpu_use.doubt(id().threads, tools_.host.cpu_count()); }

  void add_remarks(Comparison& row) const override {
    if (sharing_.primer != nullptr && sharing_.primer != &match_ && sharing_.primer != checked_primer_)
      add_note(row, "its statics were filled by another row, and only others of its family were checked");
    if (row.metric.empty()) add_warnings(row);
    note_few_setups(row);
    if (row.verdict == Verdict::same && budget_ns() < default_budget_ns &&
        tools_.budget_ns >= default_budget_ns)
      add_note(row, "little time: watched more briefly than usual");
    placing_->add_remarks(row, [this](Placing placing) { return tools_.layouts.luck(match_, placing); });
    if (row.metric.empty() && !runner_.failure_in_job.empty()) add_note(row, runner_.failure_in_job);
    if (runner_.is_unsliced()) add_note(row, "unsliced");
    if (match_.base.trial.settings.cold && match_.candidate.trial.settings.cold) add_note(row, "cold");
  }

  Result new_result(bool from_long_slices) const override {
    return (from_long_slices && !is_broken_ ? *long_parts_ : builders_[1]).result();
  }

 private:
  using Outcome = PairOutcome::Kind;

  // A failed base excuses the new side, so it takes more than an accident to call it failed.
  static constexpr int base_failures_for_each_pair = 3;
  static constexpr std::size_t most_linked_pairs = 3;
  // More copies of one setup would add next to nothing.
  static constexpr std::size_t most_copies = 8;
  static constexpr int checks_of_a_primer = 4;
  static constexpr double noise_of_a_pair = 0.04;
  // The kernel takes about so long to copy a page that a process shares and writes to.
  static constexpr double page_copy_ns = 2000;

  static bool has_timed_page_copies(const ForkMeasurement& fork, double threshold) {
    double ns = 0;
    for (const WindowReading& window : fork.windows)
      ns += window.warmup ? 0 : static_cast<double>(window.threads.front().wall_ns);
    return static_cast<double>(fork.summary->copied_pages) * page_copy_ns > threshold / 4 * ns;
  }

  using End = PairEnd::Kind;

  // Setups that rows share, and finding out that they can, take about a third of a total budget.
  double budget_ns() const {
    return tools_.budget_ns * (choices_.total_budget && sharing_.primer != nullptr ? 2.0 / 3 : 1);
  }

  // These only serve a warning, so they are repeated only if they surprise.
  bool wants_linked_pair() const {
    return linked_ratios_.empty() || (linked_ratios_.size() < most_linked_pairs &&
                                      differs_from_layouts(rows_.front(), linked_ratios_.back()));
  }

  bool shares_originals() const { return least_setups_ == 0 && sharing_.shares(); }

  PairEnd run_own_pair(const PairOrder& order, std::optional<std::size_t> layout, SharedCpu& cpu) {
    const bool is_pilot = !runner_.has_pace();
    if (runner_.is_unsliced()) originals_.close(sharing_);
    // Originals are set up on all CPUs.
    cpu.spread();
    const double start_ns = tools_.host.now_ns();
    sharing_.place = {placing_->placing(), layout.value_or(0)};
    auto lease = originals_.lease(sharing_, is_pilot ? order.patience_ns : unlimited);
    double uncharged_ns = tools_.host.now_ns() - start_ns;
    const bool is_copied = lease.has_value();
    const bool as_linked =
        !is_copied && placing_->moves_code() && order.has_spare_time && wants_linked_pair();
    if (as_linked) layout.reset();
    const PairOutcome outcome = is_copied ? run_copies(order, layout, std::move(*lease), cpu)
                                          : runner_.run(layout, as_linked ? PairLife::brief : order.life, cpu,
                                                        nullptr, order.patience_ns);
    uncharged_ns += std::exchange(checking_ns_, 0);
    if (outcome.kind == Outcome::not_copied) originals_.close(sharing_);
    if (is_copied && outcome.kind == Outcome::measured) uncharged_ns -= share_ns_;
    if (is_pilot && runner_.has_pace() && shares_pages_) {
      const double pilot_end_ns = tools_.host.now_ns();
      if (originals_.learn_from_pilot(sharing_, outcome.forks)) runner_.forget_pace();
      uncharged_ns += tools_.host.now_ns() - pilot_end_ns;
    }
    if (!is_copied && match_.candidate.trial.settings.setups == 0 && !runner_.is_unsliced() &&
        obstacle_to_sharing(tools_.host).empty())
      setup_advice_.note_own_setups({&outcome.forks[0], &outcome.forks[1]});
    if (outcome.kind != Outcome::measured || !as_linked) return {record(outcome, layout), uncharged_ns};
    const std::optional<PairReading> found = score_of(outcome);
    linked_ratios_.push_back(found ? found->median_log_ratio : not_a_number);
    return {End::not_counted};
  }

  PairOutcome run_copies(const PairOrder& order, std::optional<std::size_t> layout,
                         SharedOriginals::Lease lease, SharedCpu& cpu) {
    SharedOriginals::Generation& generation = *lease.generation;
    share_ns_ = originals_.share_ns(sharing_, generation);
    for (const std::size_t side : {0, 1}) copies_[side].borrow(*lease.originals->sides[side], shares_pages_);
    PairOutcome outcome = runner_.run(layout, order.life, cpu, &copies_, order.patience_ns);
    const auto is_spoiled_by_faults = [this](const ForkMeasurement& fork) {
      return has_timed_page_copies(fork, match_.candidate.trial.settings.threshold);
    };
    if (outcome.kind == Outcome::not_copied) {
      // It may have removed what the other rows need.
      generation.is_spoiled = true;
      if (copies_[0].has_failed_copy || copies_[1].has_failed_copy)
        failed_copy_ = failed_copy_warning(outcome.cause);
      runner_.forget_pace();
    } else if (outcome.kind == Outcome::measured &&
               std::ranges::any_of(outcome.forks, is_spoiled_by_faults)) {
      shares_pages_ = false;
      outcome.kind = Outcome::not_counted;
      runner_.forget_pace();
    } else if (outcome.kind == Outcome::measured && !is_primer_harmless(outcome, layout, generation, cpu)) {
      sharing_.primer = nullptr;
      sharing_.family.was_misled = was_misled_ = true;
      outcome.kind = Outcome::not_counted;
      runner_.forget_pace();
    }
    if (outcome.kind == Outcome::measured) generation.served.insert(&sharing_);
    return outcome;
  }

  // Another row's trial may leave more behind than a static that this one would have filled alike, such as a
  // table of its own size. So the first such pair has to agree with one that does its own setup.
  bool is_primer_harmless(const PairOutcome& primed, std::optional<std::size_t> layout,
                          SharedOriginals::Generation& generation, SharedCpu& cpu) {
    const Match* primer = sharing_.primer;
    if (primer == nullptr || primer == &match_) return true;
    if (choices_.total_budget && !sharing_.has_to_check_primer()) return true;
    if (primer == std::exchange(checked_primer_, primer)) return true;
    std::optional<PairReading> found = score_of(primed);
    const double start_ns = tools_.host.now_ns();
    bool agrees = false;
    double last_gap = 0;
    for (int attempt = 0; attempt < checks_of_a_primer && !agrees; ++attempt) {
      if (attempt > 0) found = score_of(runner_.run(layout, PairLife::brief, cpu, &copies_));
      SharedSetups plain;
      for (const std::size_t side : {0, 1}) plain[side].borrow(*generation.loaded.sides[side], shares_pages_);
      const std::optional<PairReading> own = score_of(runner_.run(layout, PairLife::brief, cpu, &plain));
      if (!found || !own) continue;
      // What a primer does, it does every time and in one direction.
      const double gap = found->median_log_ratio - own->median_log_ratio;
      agrees = std::abs(log_cost(found->base_score) - log_cost(own->base_score)) < std::log(widest_luck) &&
               (std::abs(gap) < noise_of_a_pair || gap * last_gap < 0);
      last_gap = gap;
    }
    checking_ns_ += tools_.host.now_ns() - start_ns;
    return agrees;
  }

  std::optional<PairReading> score_of(const PairOutcome& outcome) const {
    if (outcome.kind != Outcome::measured) return std::nullopt;
    const auto found = SlicedPair(match_.base, match_.candidate, outcome.forks, outcome.base_went_first,
                                  outcome.short_slices)
                           .read("");
    return found ? std::optional(found->reading) : std::nullopt;
  }

  // All pairs of one setup, so that no original is left waiting. Only the last may be long, so that long
  // pairs stay independent of each other.
  End run_setup(const PairOrder& order, std::optional<std::size_t> layout, SharedCpu& cpu,
                SharedSetups& shared) {
    if (const std::string obstacle = obstacle_to_sharing(tools_.host); !obstacle.empty())
      return stop_copying(obstacle);
    const double start_ns = tools_.host.now_ns();
    for (std::size_t copies = 1;;) {
      if (runner_.is_unsliced()) return stop_copying("its sides cannot be alive at once");
      // Copies are cheap, but no row may run out of time for setups through them.
      const double spent_ns = tools_.host.now_ns() - start_ns - shared[0].setup_ns - shared[1].setup_ns;
      const bool is_last = copies == most_copies || (copies > 1 && spent_ns > tools_.budget_ns / 32);
      const PairLife life = is_last && order.life == PairLife::long_lived ? order.life : PairLife::usual;
      const PairOutcome outcome = runner_.run(layout, life, cpu, &shared);
      if (shared[0].has_failed_copy || shared[1].has_failed_copy)
        failed_copy_ = failed_copy_warning(outcome.cause);
      if (!match_.candidate.benchmark->manual_time && life != PairLife::long_lived &&
          shared[1].saves_little(outcome.forks[1]))
        setup_advice_.note_small_saving();
      const End end = record(outcome, layout);
      last_setup_ns_ = tools_.host.now_ns() - start_ns;
      if (outcome.kind == Outcome::not_counted && end == End::not_counted) continue;
      if (end != End::counted) return end;
      ++copies;
      if (is_last) break;
    }
    ++setups_done_;
    return End::counted;
  }

  End stop_copying(const std::string& obstacle) {
    tools_.events.adapted(id(), Adaptation::own_setups, obstacle);
    least_setups_ = 0;
    drop_pairs();
    return End::started_again;
  }

  End record(const PairOutcome& outcome, std::optional<std::size_t> layout) {
    switch (outcome.kind) {
      case Outcome::measured:
        record_pair(outcome, layout);
        return End::counted;
      case Outcome::not_counted:
        // Its pairs so far measured another row's static, or could not show what its threads gain.
        if (!std::exchange(was_misled_, false) && (!ran_on_one_cpu_ || runner_.runs_on_one_cpu()))
          return End::not_counted;
        drop_pairs();
        return End::started_again;
      case Outcome::given_up:
        return End::given_up;
      case Outcome::layouts_fail:
        tools_.events.adapted(id(), Adaptation::as_linked, outcome.cause);
        placing_->give_up(outcome.cause);
        drop_pairs();
        return End::started_again;
      case Outcome::not_copied:
        return stop_copying(outcome.cause);
      default:
        return record_early_end(outcome);
    }
  }

  void record_pair(const PairOutcome& outcome, std::optional<std::size_t> layout) {
    ++pairs_;
    ran_on_one_cpu_ = runner_.runs_on_one_cpu();
    if (!placing_->moves_code()) layout.reset();
    layouts_seen_.insert(layout.value_or(0));
    const SlicedPair pair(match_.base, match_.candidate, outcome.forks, outcome.base_went_first,
                          outcome.short_slices, runner_.runs_on_one_cpu());
    for (const std::size_t side : {0, 1}) {
      builders_[side].add_fork(pairs_, with_slices_joined(outcome.forks[side]),
                               least_setups_ > 0 ? static_cast<int>(setups_done_ + 1) : 0);
      std::vector<LibraryFacts>& known = sides_[side]->libraries;
      for (const LibraryFacts& library : outcome.forks[side].summary->libraries) {
        if (std::count(known.begin(), known.end(), library) == 0) known.push_back(library);
      }
    }
    if (pair.is_long()) long_parts_->add_fork(++long_pairs_, pair.long_part_of_new_side());

    for (Comparison& row : rows_) {
      auto found = pair.read(row.metric);
      if (!found) continue;
      found->reading.layout = layout;
      if (least_setups_ > 0) found->reading.setup = setups_done_;
      row.unit = found->unit;
      row.better = found->better;
      row.layouts = layouts_seen_.size();
      row.pairs.push_back(found->reading);
      row.watched_seconds = std::fmax(row.watched_seconds, pair.shorter_life_ns() / 1e9);
      if (row.metric.empty()) tools_.events.pair_ended(id(), row.pairs.size(), found->reading);
    }
  }

  End record_early_end(const PairOutcome& outcome) {
    if (outcome.kind == Outcome::base_accident) {
      last_base_failure_ = *outcome.forks[0].failure;
      if (++base_failures_ < base_failures_for_each_pair * (pairs_ + 1)) return End::not_counted;
    }
    for (const std::size_t side : {0, 1}) {
      // A side that was cut short still has to show whether it works.
      const ForkMeasurement& own = outcome.forks[side];
      const ForkMeasurement fork =
          own.failure || own.skip_reason || own.summary ? own : runner_.check_side(side);
      builders_[side].add_fork(pairs_ + 1,
                               fork.failure || fork.skip_reason
                                   ? ForkMeasurement{.failure = fork.failure, .skip_reason = fork.skip_reason}
                                   : with_slices_joined(fork));
    }
    is_broken_ = true;
    return End::broken;
  }

  void add_warnings(Comparison& row) const {
    const HostConditions& conditions = tools_.host.conditions();
    for (Warning& warning : differences_between(builders_[0].outline(), builders_[1].outline(), false))
      row.warnings.push_back(std::move(warning));
    add_side_warnings(row, side_names[0], setup_warnings(match_.base, builders_[0].inputs(), conditions));
    add_side_warnings(row, side_names[1],
                      setup_warnings(match_.candidate, builders_[1].inputs(), conditions));
    if (base_failures_ > 0) {
      row.warnings.push_back(
          {"base-failed", fmt::format("{} of the base's forks failed, the last in {}: {}\n"
                                      "Those pairs were left out, and the others give the verdict.",
                                      base_failures_, last_base_failure_.phase, last_base_failure_.message)});
    }
    if (failed_copy_) row.warnings.push_back(*failed_copy_);
    warn_of_placement(row, linked_ratios_);
  }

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
