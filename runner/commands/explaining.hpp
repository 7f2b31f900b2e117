#pragma once

#include <chrono>

#include "console/outputs.hpp"
#include "explain/explain.hpp"
#include "measure/build_comparison.hpp"

namespace benchrun::runner {

// What --explain adds to a comparison. Make it before the comparison is measured, since they share a budget.
class Explaining {
 public:
  explicit Explaining(const ComparisonChoices& choices) : choices_(choices) {}

  // If it was asked for, saves the verdicts to any `outputs`, and then explains the rows of `document`.
  void add_to(ComparisonDocument& document, Host& host, const BuildComparison& comparison, Outputs* outputs,
              Log& log) const;

 private:
  const ComparisonChoices& choices_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace benchrun::runner
