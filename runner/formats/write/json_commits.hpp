#pragma once

#include "formats/write/json_output.hpp"
#include "model/commits.hpp"

namespace benchrun::runner {

// Both add their keys to a comparison's document. An unfinished search has no outcome.
void add_keys(OrderedJson& document, const Bisection& bisection, bool is_finished);
void add_keys(OrderedJson& document, const History& history);

}  // namespace benchrun::runner
