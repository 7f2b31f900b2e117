#pragma once

#include <optional>
#include <string_view>

namespace benchrun::runner {

// A value in another unit, if the two measure the same thing: "us/op" and "ns/op", "KiB" and "B/op",
// "ops/ms" and "ops/s". A unit that is not known converts only to itself.
std::optional<double> convert_unit(double value, std::string_view from, std::string_view to);

// True for rates of work, such as "ops/s"; false for costs. `label` is empty for a primary score.
bool more_is_better(std::string_view label, std::string_view unit);

}  // namespace benchrun::runner
