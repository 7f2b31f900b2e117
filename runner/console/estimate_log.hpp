#pragma once

#include "console/log.hpp"

namespace benchrun::runner {

// Says how long the work will take, and says it again when that has turned out wrong.
class EstimateLog {
 public:
  explicit EstimateLog(Log& log) : log_(log) {}

  // In seconds.
  void update(double elapsed, double total, bool is_lower_bound = false);
  // For an estimate that another line of the log has given.
  void note_said(double total) { said_total_ = total; }

 private:
  Log& log_;
  double said_total_ = 0;
  double said_at_ = 0;
  bool said_lower_bound_ = false;
};

}  // namespace benchrun::runner
