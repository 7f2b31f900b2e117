// For plugins that run with libfake_clock.so preloaded, which makes every score exact.
#pragma once

#include <benchrun/benchrun.hpp>

#include <cstdint>

extern "C" [[gnu::weak, gnu::visibility("default")]] void fake_clock_spend(std::int64_t ns);
extern "C" [[gnu::weak, gnu::visibility("default")]] void fake_clock_steal(std::int64_t ns);

constexpr std::int64_t microsecond = 1'000;
constexpr std::int64_t millisecond = 1'000'000;

inline void spend_ns(std::int64_t ns) {
  if (fake_clock_spend == nullptr) benchrun::fail("this benchmark needs the fake clock");
  fake_clock_spend(ns);
}
