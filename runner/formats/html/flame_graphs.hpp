#pragma once

#include <iosfwd>

#include "model/comparison.hpp"

namespace benchrun::runner {

// A section with each explained row's sentence and differential flame graph; nothing if there is none.
void write_explanations(std::ostream& out, const ComparisonDocument& report);

}  // namespace benchrun::runner
