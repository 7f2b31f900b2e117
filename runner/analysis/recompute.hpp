#pragma once

#include "model/result.hpp"

namespace benchrun::runner {

// Replaces the primary statistics of a result that was read from a file by those of its raw data.
// Where the file has no raw data to make them from, its own figures stay.
void recompute_primary(Result& result);

}  // namespace benchrun::runner
