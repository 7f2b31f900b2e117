#pragma once

#include <optional>
#include <string>

#include "exec/command_record.hpp"
#include "model/comparison.hpp"

// Verdicts where a pair is one run of each command.
namespace benchrun::runner {

// The row of the score (for an empty label) or of a metric, with its pairs. None if a side lacks the metric.
std::optional<Comparison> row_of_runs(const Result& base, const Result& candidate, const std::string& label,
                                      double threshold);

// Where both commands only compute, on one CPU, this takes the time for which other work had that CPU out of
// the ratios of the score's row.
void leave_out_other_work(Comparison& row, const CommandRecord& base, const CommandRecord& candidate);

// Sets the verdict, the change and the scores. `alpha` is this look's share of the error rate. Returns
// whether the verdict is so clear that more pairs would be wasted.
bool judge_runs(Comparison& row, double alpha);

}  // namespace benchrun::runner
