#include "worker/calibration.hpp"

#include <algorithm>
#include <limits>

#include "worker/clock.hpp"
#include "worker/context.hpp"

namespace benchrun::runner {
namespace {

// The fastest of a few tries, since an interruption can only add time.
template <class Work>
double fastest_ns(Work work) {
  std::int64_t best = std::numeric_limits<std::int64_t>::max();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const std::int64_t start = read_clock_ns();
    work();
    best = std::min(best, read_clock_ns() - start);
  }
  return static_cast<double>(best);
}

}  // namespace

double clock_cost_ns() {
  constexpr int reads = 16;
  const auto all_but_one = [] {
    for (int i = 1; i < reads; ++i) read_clock_ns();
  };
  return fastest_ns(all_but_one) / reads;
}

double baseline_call_ns(TrialState& trial_state) {
  const std::optional<Member> baseline = trial_state.manifest.baseline();
  if (!baseline) return not_a_number;
  constexpr std::uint64_t calls = 20'000;
  SingleBatch context(trial_state, 0);
  return fastest_ns([&] { context.run_calls(*baseline, calls); }) / calls;
}

}  // namespace benchrun::runner
