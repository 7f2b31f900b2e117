#pragma once

#include <string_view>

namespace benchrun::runner {

// The order of bytes, except that whole numbers go by their value: "a/8" before "a/64", and "a/-8" before
// "a/-1". Only equal texts are equivalent.
bool naturally_before(std::string_view a, std::string_view b);

}  // namespace benchrun::runner
