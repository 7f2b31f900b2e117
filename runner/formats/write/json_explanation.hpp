#pragma once

#include "formats/write/json_output.hpp"
#include "model/comparison.hpp"

namespace benchrun::runner {

// To the object of a comparison's row.
void add_keys(OrderedJson& row, const Explanation& explanation);

}  // namespace benchrun::runner
