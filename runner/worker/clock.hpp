#pragma once

#include <cstdint>
#include <ctime>

namespace benchrun::runner {

inline std::int64_t read_clock_ns(clockid_t clock = CLOCK_MONOTONIC) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * std::int64_t{1'000'000'000} + now.tv_nsec;
}

}  // namespace benchrun::runner
