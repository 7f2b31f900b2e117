#pragma once

#include "model/run.hpp"

// Which run each run is held against. The figures come later, from fill_ratios().
namespace benchrun::runner {

// One for each run. Throws InputError if the pattern selects nothing, or leaves no run with a baseline.
std::vector<std::optional<Ratio>> choose_baselines(const std::vector<RunId>& ids, const std::string& pattern);

// By the pattern of --baseline, or else by what each suite declares. Throws InputError.
void plan_ratios(std::vector<Run>& runs, const std::optional<std::string>& pattern);

}  // namespace benchrun::runner
