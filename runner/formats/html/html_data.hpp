#pragma once

#include <iosfwd>
#include <span>

#include "model/comparison.hpp"
#include "model/result.hpp"

namespace benchrun::runner {

// The JSON that the charts of the page are drawn from: one item for each result or comparison, in order.
// It holds no "<", so it cannot end the element that it stands in. What is not a number is null.
void write_chart_data(std::ostream& out, std::span<const Result> results);
void write_chart_data(std::ostream& out, const ComparisonDocument& report);

}  // namespace benchrun::runner
