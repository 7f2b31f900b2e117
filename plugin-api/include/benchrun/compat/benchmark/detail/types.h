// The plain types of the API.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <map>
#include <string>

namespace benchmark {

using IterationCount = std::int64_t;
using ComplexityN = std::int64_t;

enum TimeUnit { kNanosecond, kMicrosecond, kMillisecond, kSecond };

inline const char* GetTimeUnitString(TimeUnit unit) {
  const char* const names[] = {"ns", "us", "ms", "s"};
  return names[unit];
}

inline double GetTimeUnitMultiplier(TimeUnit unit) {
  const double per_second[] = {1e9, 1e6, 1e3, 1};
  return per_second[unit];
}

enum BigO { oNone, o1, oN, oNSquared, oNCubed, oLogN, oNLogN, oAuto, oLambda };
using BigOFunc = double(ComplexityN);

enum StatisticUnit { kTime, kPercentage };

class Counter {
 public:
  enum Flags {
    kDefaults = 0,
    kIsRate = 1,
    kAvgThreads = 2,
    kIsIterationInvariant = 4,
    kAvgIterations = 8,
    kInvert = 16,
    kAvgThreadsRate = kAvgThreads | kIsRate,
    kIsIterationInvariantRate = kIsIterationInvariant | kIsRate,
    kAvgIterationsRate = kAvgIterations | kIsRate
  };
  enum OneK { kIs1000 = 1000, kIs1024 = 1024 };

  Counter(double initial = 0, Flags meaning = kDefaults, OneK base = kIs1000)
      : value(initial), flags(meaning), oneK(base) {}

  operator double&() { return value; }
  operator const double&() const { return value; }

  double value;
  Flags flags;
  OneK oneK;
};

constexpr Counter::Flags operator|(Counter::Flags a, Counter::Flags b) {
  return static_cast<Counter::Flags>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

using UserCounters = std::map<std::string, Counter>;

struct CPUInfo {
  int num_cpus;

  static const CPUInfo& Get() {
    static const CPUInfo info{static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN))};
    return info;
  }
};

}  // namespace benchmark
