#pragma once

#include <array>

#include "model/result.hpp"

// What the writer and the reader of our JSON must agree on, beyond the plain names of keys.
namespace benchrun::runner {

// It rises only when an older reader would misread a file; new keys do not raise it.
inline constexpr int format_version = 1;

inline constexpr std::array<const char*, percentile_ranks.size()> percentile_keys{
    "0.0", "50.0", "90.0", "95.0", "99.0", "99.9", "99.99", "99.999", "99.9999", "100.0"};

}  // namespace benchrun::runner
