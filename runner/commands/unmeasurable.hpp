#pragma once

#include "build/revision.hpp"
#include "measure/host.hpp"

// Programs that give no row at all. One that fails in the same way on both sides is no doing of the change,
// and must not stop the rest. Each function returns a failed row for each such program.
namespace benchrun::runner {

// Those that were not built. Throws BuildFailed for one that only the new side fails to build.
std::vector<Comparison> unbuilt_rows(const Revision& base, const Revision& candidate);

// Those that do not start, which are taken out of the sides' inputs.
std::vector<Comparison> take_unloadable(Host& host, ComparisonChoices& sides);

}  // namespace benchrun::runner
