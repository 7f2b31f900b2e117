#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/result.hpp"
#include "profilers/sampling/samples.hpp"

namespace benchrun::runner {

// Valgrind hides the features of a processor that it lacks, so code that chooses by them runs other
// instructions. A warning if many `native` samples hit addresses that never `ran` under Valgrind.
std::optional<Warning> other_path_warning(const Samples& native,
                                          const std::map<std::string, std::set<std::uint64_t>>& ran);

}  // namespace benchrun::runner
