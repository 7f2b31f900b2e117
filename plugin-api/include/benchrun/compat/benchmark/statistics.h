// What a benchmark may ask to have computed over its repetitions and sizes.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "types.h"

namespace benchmark {

using ComplexityN = std::int64_t;
enum BigO { oNone, o1, oN, oNSquared, oNCubed, oLogN, oNLogN, oAuto, oLambda };
using BigOFunc = double(ComplexityN);

enum StatisticUnit { kTime, kPercentage };
using StatisticsFunc = double(const std::vector<double>&);

namespace internal {

struct Statistics {
  Statistics(std::string name, StatisticsFunc* function, StatisticUnit unit = kTime)
      : name_(std::move(name)), compute_(function), unit_(unit) {}

  std::string name_;
  StatisticsFunc* compute_;
  StatisticUnit unit_;
};

enum Skipped : unsigned { NotSkipped, SkippedWithMessage, SkippedWithError };

}  // namespace internal
}  // namespace benchmark
