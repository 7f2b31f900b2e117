#pragma once

#include "console/outputs.hpp"
#include "measure/build_comparison.hpp"
#include "model/comparison.hpp"
#include "model/result.hpp"

// How every command that has a result document begins and ends.
namespace benchrun::runner {

// Those of --limits, or none. Throws InputError.
std::vector<Limit> limits_for(const CheckChoices& checks);

// Runs `work`. If it is interrupted or cannot go on, says so and returns the exit status; otherwise 0.
int until_stopped(const std::function<void()>& work, Log& log);

// Saves to any `outputs` on the way. `so_far` is brought up to date also when this throws.
template <class AnyComparison>
void measure_into(ComparisonDocument& so_far, AnyComparison& comparison, Outputs* outputs, Log& log) {
  try {
    comparison.measure(log.events(), [&] {
      if (outputs != nullptr) outputs->save([&] { return comparison.document(); }, log);
    });
  } catch (...) {
    so_far = comparison.document();
    throw;
  }
  so_far = comparison.document();
}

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

// Writes the document, and returns its exit status, or the status `stopped` if the work was cut short.
int conclude(const ResultDocument& document, const Outputs& outputs, Log& log, int stopped = 0);

}  // namespace benchrun::runner
