#pragma once

#include "base/standard.hpp"

// Input beyond these bounds is refused at once.
namespace benchrun::runner::bounds {

inline constexpr int threads = 4096;
inline constexpr std::size_t runs = 100'000;
inline constexpr std::size_t name_bytes = 4096;
inline constexpr std::size_t result_file_bytes = std::size_t{1} << 30;
inline constexpr int result_file_depth = 64;

}  // namespace benchrun::runner::bounds
