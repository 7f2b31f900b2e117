#pragma once

#include <cstdint>

// What the probe in a counting fork tells the host.
namespace benchrun::runner::icount {

// Labels of Callgrind's parts.
inline constexpr const char* timed_part = "timed";
inline constexpr const char* untimed_part = "untimed";
inline constexpr const char* empty_span_part = "empty span";
inline constexpr const char* empty_body_part = "empty body";
inline constexpr std::uint64_t empty_body_calls = 4096;

// Labels of a window's values.
inline constexpr const char* process_value = "process";
inline constexpr const char* threads_value = "threads";

}  // namespace benchrun::runner::icount
