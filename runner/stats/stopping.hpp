#pragma once

namespace benchrun::runner::stats {

// A sample that grows until its interval is narrow tends to stop where its values happen to lie close, so a
// plain 99% interval then misses up to 2.7 times in 100. At this error rate it misses `alpha` at most, by
// simulation for an `alpha` of 1% over all ratios of the spread to the width that is asked for.
constexpr double alpha_after_stopping(double alpha) { return 0.3 * alpha; }

}  // namespace benchrun::runner::stats
