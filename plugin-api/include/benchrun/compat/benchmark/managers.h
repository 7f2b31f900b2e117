// Hooks for a user's own memory counter and profiler. Each gets a call of the benchmark function to itself.
#pragma once

#include <limits>

#include "detail/session.h"
#include "macros.h"
#include "types.h"

namespace benchmark {

class MemoryManager {
 public:
  static constexpr std::int64_t TombstoneValue = std::numeric_limits<std::int64_t>::max();  // not measured

  struct Result {
    std::int64_t num_allocs = 0;
    std::int64_t max_bytes_used = 0;
    std::int64_t total_allocated_bytes = TombstoneValue;
    std::int64_t net_heap_growth = TombstoneValue;
    IterationCount memory_iterations = 0;
  };

  virtual ~MemoryManager() = default;
  virtual void Start() = 0;
  virtual void Stop(Result& result) { Stop(&result); }
  virtual void Stop(Result*) {}  // what sources for version 1.7 override
};

class ProfilerManager {
 public:
  virtual ~ProfilerManager() = default;
  virtual void AfterSetupStart() = 0;
  virtual void BeforeTeardownStop() = 0;
};

inline void RegisterMemoryManager(MemoryManager* manager) {
  benchrun_detail::session().memory_manager = manager;
}

inline void RegisterProfilerManager(ProfilerManager* manager) {
  benchrun_detail::session().profiler_manager = manager;
}

}  // namespace benchmark
