#include "analysis/recompute.hpp"

#include "analysis/precision.hpp"
#include "analysis/summary.hpp"

namespace benchrun::runner {

void recompute_primary(Result& result) {
  // Early versions of JMH list only each iteration's mean here, which is not what the score describes.
  const bool samples_are_lost = result.id.mode == Mode::sample && result.primary.histograms.empty();
  if (samples_are_lost || fork_means(result.primary).empty()) return;
  summarize(result.primary);
  if (result.precision) allow_for_stopping(result.primary);
}

}  // namespace benchrun::runner
