#pragma once

#include <optional>

#include "model/result.hpp"

// For results that got forks until their fork error was small enough.
namespace benchrun::runner {

// The error rate at which an interval over this result's forks really misses `alpha` of the time.
double alpha_for_forks_of(const Result& result, double alpha);

// Widens a plain fork error, since the data chose the number of forks.
void allow_for_stopping(Metric& metric);

// Notes the target, and widens every fork error.
void apply_precision(Result& result, double target);

bool has_reached_precision(const Result& result);

// How many forks in all would probably reach the target. NaN while there is no fork error.
double forks_for_precision(const Result& result);

// For a run that has ended short of its target.
std::optional<Warning> imprecise_warning(const Result& result);

}  // namespace benchrun::runner
