// A number that a benchmark reports beside its time.
#pragma once

#include <map>
#include <string>

#include "macros.h"
#include "types.h"

namespace benchmark {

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

  // For `counters["n"] = state.max_iterations`, which would take two conversions.
  template <class Count, class = typename Count::IsCount>
  Counter(const Count& count) : Counter(static_cast<double>(static_cast<IterationCount>(count))) {}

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

}  // namespace benchmark
