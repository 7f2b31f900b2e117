#pragma once

#include <iosfwd>

#include "model/commits.hpp"

namespace benchrun::runner {

// A section with a chart for each series. It needs no script.
void write_history_charts(std::ostream& out, const History& history);

}  // namespace benchrun::runner
