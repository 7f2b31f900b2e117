// The part of PairedComparison whose forks are copies. Each setup has a layout of its own.
#include <algorithm>
#include <cmath>

#include "analysis/setup_verdicts.hpp"
#include "measure/paired_comparison.hpp"

namespace benchrun::runner {
namespace {

using Kind = PairOutcome::Kind;

// More copies of one setup would add next to nothing.
constexpr std::size_t most_optional_pairs = 32;

}  // namespace

void PairedComparison::plan_setups() {
  const auto asked = static_cast<std::size_t>(match_.candidate.trial.settings.setups);
  if (asked > 0) setups_.wanted = std::max(asked, fewest_setups);
}

double PairedComparison::expected_for_setups_ns() const {
  return static_cast<double>(setups_.wanted - setups_.done) * last_pair_ns_;
}

void PairedComparison::stop_copying(const std::string& obstacle) {
  setup_log_.note_obstacle(obstacle);
  setups_.wanted = 0;
  start_rows();
}

// Runs pairs until one counts. False if the setup has to be given up.
bool PairedComparison::run_copies(SharedCpu& cpu, SharedSetups& shared, PairLife life) {
  const std::optional<std::size_t> layout = layout_for(setups_.done);
  for (;;) {
    const PairOutcome outcome = runner_.run(layout, life, cpu, &shared);
    if (shared[0].has_failed_copy() || shared[1].has_failed_copy())
      setups_.failed_copy = failed_copy_warning(outcome.cause);
    if (!match_.candidate.benchmark->manual_time && life != PairLife::long_lived &&
        shared[1].saves_little(outcome.forks[1]))
      setup_log_.note_small_saving();
    record(outcome, layout);
    if (outcome.kind != Kind::not_counted || runner_.is_unsliced()) return outcome.kind == Kind::measured;
  }
}

void PairedComparison::run_setup(SharedCpu& cpu) {
  Host& host = context_.tools.host;
  if (runner_.is_unsliced()) return stop_copying("its sides cannot be alive at once");
  if (const std::string obstacle = obstacle_to_sharing(host); !obstacle.empty())
    return stop_copying(obstacle);
  if (!has_pace() && static_cast<std::size_t>(match_.candidate.trial.settings.setups) < setups_.wanted)
    setup_log_.note_more_setups(setups_.wanted);

  SharedSetups shared;
  const double start_ns = host.launcher().now_ns();
  const auto has_time = [&] {
    const double spent_ns = host.launcher().now_ns() - start_ns - shared[0].setup_ns() - shared[1].setup_ns();
    // Half of its share is for the long pair.
    return spent_ns < context_.tools.budget_ns / static_cast<double>(2 * setups_.wanted);
  };
  const std::size_t owed = (context_.min_pairs + setups_.wanted - 1) / setups_.wanted;
  for (std::size_t pairs = 1; pairs < owed || (pairs < most_optional_pairs && has_time()); ++pairs) {
    if (!run_copies(cpu, shared, PairLife::usual)) return;
  }
  // One long pair at most, so that long pairs stay independent of each other.
  const bool lives_long = setups_.done < fewest_setups_for_change || long_pairs_lead_;
  if (!run_copies(cpu, shared, lives_long ? PairLife::long_lived : PairLife::usual)) return;

  if (++setups_.done < setups_.wanted || setups_.done >= fewest_setups_for_change) return;
  const std::vector<Comparison> judged = rows();
  const auto looks_changed = [](const Comparison& row) { return std::abs(row.change) > row.threshold; };
  if (std::any_of(judged.begin(), judged.end(), looks_changed)) setups_.wanted = fewest_setups_for_change;
}

}  // namespace benchrun::runner
