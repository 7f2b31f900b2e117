#pragma once

#include <vector>

#include "model/catalog.hpp"
#include "options/requests.hpp"

namespace benchrun::runner {

// A benchmark's parameters by name, with -p applied and no value twice.
// Throws InputError for a value that does not fit its parameter's type.
std::vector<ParamInfo> effective_params(const BenchmarkInfo& benchmark, const ParamOverrides& overrides);

// Stops growing once it is past the bound on runs.
std::size_t combination_count(const std::vector<ParamInfo>& params);

// The first parameter varies slowest.
NamedValues combination(const std::vector<ParamInfo>& params, std::size_t index);

}  // namespace benchrun::runner
