#include "console/estimate_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace benchrun::runner {

void EstimateLog::update(double elapsed, double total) {
  if (said_total_ > 0 && std::abs(total - said_total_) < std::max(0.1 * said_total_, 1.0)) return;
  said_total_ = total;
  log_.line(fmt::format("# Estimate: {} in all, {} left", duration_text(total),
                        duration_text(std::max(0.0, total - elapsed))),
            Log::Tone::faint);
}

}  // namespace benchrun::runner
