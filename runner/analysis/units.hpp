#pragma once

#include "model/result.hpp"

namespace benchrun::runner {

// A value in another unit, if the two measure the same thing: "us/op" and "ns/op", "KiB" and "B/op",
// "ops/ms" and "ops/s". A unit that is not known converts only to itself.
std::optional<double> convert_unit(double value, std::string_view from, std::string_view to);

// The same, but NaN where they do not.
double in_unit(double value, std::string_view from, std::string_view to);

// What one thread takes for one operation, by one of the result's scores in any mode.
double time_per_op(const Result& result, double score, std::string_view unit);

// For a quantity of which only the unit is known: higher for rates of work, such as "ops/s"; lower for costs.
Better better_in(std::string_view unit);

// Gives a metric the meaning that JMH's files, and those of benchrun 1.0, leave to be inferred.
void infer_meaning(std::string_view label, Metric& metric);

}  // namespace benchrun::runner
