#pragma once

#include <optional>
#include <string_view>

namespace benchrun::runner {

// A value in another unit, if the two measure the same thing: "us/op" and "ns/op", "KiB" and "B/op",
// "ops/ms" and "ops/s". A unit that is not known converts only to itself.
std::optional<double> convert_unit(double value, std::string_view from, std::string_view to);

// Whether more is better in this unit, as in "ops/s".
bool is_rate(std::string_view unit);

}  // namespace benchrun::runner
