#pragma once

#include "worker/trial_state.hpp"

namespace benchrun::runner {

// Takes this process's data out of every cache of every CPU.
//
// It flushes each line of the memory in use. Reading a large buffer instead would depend on the size and the
// policy of the last-level cache, which a virtual machine need not report, and takes ten times as long.
class CacheEvictor {
 public:
  // Throws where the system does not allow it.
  explicit CacheEvictor(TrialState& trial_state);
  ~CacheEvictor();

  // From any thread. It leaves the heap alone, and fails the trial if it cannot do its work.
  void evict();

  // The least that one eviction has taken.
  std::int64_t fastest_ns() const { return fastest_ns_; }

 private:
  TrialState& trial_state_;
  std::mutex evicting_;
  char* filler_;
  std::int64_t fastest_ns_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace benchrun::runner
