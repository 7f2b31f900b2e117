#pragma once

#include "analysis/scores.hpp"
#include "analysis/warnings.hpp"

namespace benchrun::runner {

// Whether this is the label of a percentile of sampled times, such as "p0.99" or "read:p0.99".
bool is_percentile(std::string_view label);

// For a whole command whose runs have been added as forks: its statistics, and what its exit statuses call
// for.
void summarize_command(Result& result, const std::set<int>& statuses);

// Gathers the forks of one run into its result.
class ResultBuilder {
 public:
  // `run` must outlive it.
  ResultBuilder(const Run& run, std::shared_ptr<const InvocationFacts> invocation);

  // Scores are taken only from a fork whose trial ran to its end, and never from a warmup fork. A copy
  // has the number of its `setup`, from 1.
  void add_fork(int number, const ForkMeasurement& fork, int setup = 0);

  bool has_outcome() const { return forks_ > 0 || result_.failure || result_.skip_reason; }
  const WarningInputs& inputs() const { return inputs_; }

  // Its settings and its origin, without statistics.
  const Result& outline() const { return result_; }
  // With statistics, and without warnings.
  Result result() const;

 private:
  void add_iteration(const WindowReading& window, const TrialSummary& summary);
  Metric& secondary(SecondaryValue value, std::set<std::string>& taken);

  const Run& run_;
  Result result_;
  std::map<std::string, Pooling> poolings_;
  std::size_t forks_ = 0;
  std::vector<double> cpu_ns_;  // of each iteration
  WarningInputs inputs_;
};

}  // namespace benchrun::runner
