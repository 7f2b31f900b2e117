#pragma once

#include <vector>

#include "model/document.hpp"
#include "model/limit.hpp"
#include "options/requests.hpp"

namespace benchrun::runner {

// Holds two runs that were measured earlier against each other. Throws InputError.
ComparisonDocument compare_stored(const RunDocument& base, const RunDocument& candidate,
                                  const CompareRequest& request, std::vector<Limit> limits);

}  // namespace benchrun::runner
