#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/comparison.hpp"
#include "model/result.hpp"

namespace benchrun::runner {

using ResultFile = std::variant<std::vector<Result>, ComparisonDocument>;

// Reads our JSON, JMH's or Google Benchmark's. Statistics are the file's own, and a primary metric has no
// count, until recompute_primary() has run. Throws an InputError that names the file and the place in it.
ResultFile read_result_file(const std::string& path);

}  // namespace benchrun::runner
