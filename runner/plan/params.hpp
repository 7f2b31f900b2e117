#pragma once

#include "model/catalog.hpp"
#include "options/requests.hpp"
#include "plan/selection.hpp"

namespace benchrun::runner {

// A benchmark's parameters by name, with -p applied and no value twice.
// Throws InputError for a value that does not fit its parameter's type.
std::vector<ParamInfo> effective_params(const BenchmarkInfo& benchmark, const ParamOverrides& overrides);

// Stops growing once it is past the bound on runs.
std::size_t combination_count(const std::vector<ParamInfo>& params);

// The first parameter varies slowest.
NamedValues combination(const std::vector<ParamInfo>& params, std::size_t index);

// What the patterns, -e and -p select. Refuses an empty choice, and a -p, --scope or -tg that it has no use
// for.
std::vector<Listed> choose_benchmarks(const std::vector<Listed>& all, const Selection& selection,
                                      const TrialChoices& choices);

// Refuses a parameter or Google Benchmark argument that none of the benchmarks has.
void require_param(std::string_view option, const std::string& name, const std::vector<Listed>& selected);

}  // namespace benchrun::runner
