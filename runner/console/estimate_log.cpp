#include "console/estimate_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace benchrun::runner {

void EstimateLog::update(double elapsed, double total, bool is_lower_bound) {
  // A bound grows with every second, and the first few forks pull an estimate to and fro.
  const double tolerance = is_lower_bound && said_lower_bound_ ? 0.5 : elapsed < 1.1 * said_at_ ? 0.2 : 0.1;
  if (said_total_ > 0 && std::abs(total - said_total_) < std::max(tolerance * said_total_, 1.0)) return;
  said_total_ = total;
  said_at_ = elapsed;
  said_lower_bound_ = is_lower_bound;
  log_.line(fmt::format("# Estimate: {}{} in all, {} left", is_lower_bound ? "at least " : "",
                        duration_text(total), duration_text(std::max(0.0, total - elapsed))),
            Log::Tone::faint);
}

}  // namespace benchrun::runner
