#pragma once

#include "console/log.hpp"

namespace benchrun::runner {

// Says how long the work will take, and says it again when that has turned out wrong.
class EstimateLog {
 public:
  explicit EstimateLog(Log& log) : log_(log) {}

  // In seconds.
  void update(double elapsed, double total);

 private:
  Log& log_;
  double said_total_ = 0;
};

}  // namespace benchrun::runner
