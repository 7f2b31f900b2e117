#pragma once

#include <string>
#include <vector>

#include "formats/table/table.hpp"

namespace benchrun::runner {

// The rows that have an explanation. Of those that share one, only the first.
std::vector<const Comparison*> explained_rows(const ComparisonDocument& report);

// A note for each of those, and one that lists the rows that were left out.
std::vector<Note> explanation_notes(const ComparisonDocument& report);

// "1.25 µs", in the unit that suits `scale_ns`.
std::string nanoseconds_text(double ns, double scale_ns);

}  // namespace benchrun::runner
