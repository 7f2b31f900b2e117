#pragma once

#include <set>
#include <string>
#include <vector>

#include "options/requests.hpp"
#include "plan/selection.hpp"

namespace benchrun::runner {

// The names of the benchmarks' parameters and of their Google Benchmark arguments.
std::set<std::string> parameter_names(const std::vector<Listed>& benchmarks);

// An argument's values are compiled in, so -p can only choose among them. A benchmark without that argument
// stays, as one without a parameter does. Throws InputError for a value that no benchmark has.
void choose_by_arguments(std::vector<Listed>& benchmarks, const ParamOverrides& overrides);

}  // namespace benchrun::runner
