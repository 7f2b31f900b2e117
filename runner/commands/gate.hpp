#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analysis/limits.hpp"
#include "console/log.hpp"
#include "model/comparison.hpp"
#include "plan/selection.hpp"

namespace benchrun::runner {

// Decides the exit status from failures, --strict, --limits and verdicts.
class Gate {
 public:
  // Reads the limits file. Throws InputError.
  explicit Gate(const Options& options);

  // Throws InputError for a limit that could never apply, before anything is measured.
  void check_plan(const std::vector<Run>& runs, const std::vector<Listed>& all);
  // The same for a comparison of plugins. Returns a warning for each limit that it cannot check.
  std::vector<Warning> check_comparison_plan(const std::vector<Run>& compared, std::span<const RunId> added,
                                             const std::vector<Listed>& all);

  // Both add a warning for each limit that is exceeded or near. A limit that found no metric gives exit 2.
  int judge(std::span<Result> results, Log& log) const;
  int judge(ComparisonDocument& report, std::span<Result> new_side, Log& log) const;

 private:
  int apply_limits(std::span<Result> results, Log& log) const;
  int recorded_excess(bool any) const;

  const Options& options_;
  std::vector<Limit> limits_;
  bool partial_ = false;  // the limits may also speak of runs that are not among the results
};

// Runs `work`. If it is interrupted or cannot go on, says so and returns the exit status; otherwise 0.
int until_stopped(const std::function<void()>& work, Log& log);

}  // namespace benchrun::runner
