// The plain types of the API.
#pragma once

#include <stdint.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "export.h"

namespace benchmark {

class BenchmarkReporter;
class State;

using IterationCount = std::int64_t;
using callback_function = std::function<void(const State&)>;

enum TimeUnit { kNanosecond, kMicrosecond, kMillisecond, kSecond };

inline const char* GetTimeUnitString(TimeUnit unit) {
  const char* const names[] = {"ns", "us", "ms", "s"};
  return names[unit];
}

inline double GetTimeUnitMultiplier(TimeUnit unit) {
  const double per_second[] = {1e9, 1e6, 1e3, 1};
  return per_second[unit];
}

namespace internal {

#if __cplusplus >= 201402L
using std::make_unique;  // NOLINT(misc-unused-using-decls)
#else
template <class Made, class... Arguments>
std::unique_ptr<Made> make_unique(Arguments&&... arguments) {
  return std::unique_ptr<Made>(new Made(std::forward<Arguments>(arguments)...));
}
#endif

}  // namespace internal
}  // namespace benchmark
