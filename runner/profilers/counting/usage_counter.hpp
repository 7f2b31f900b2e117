#pragma once

#include <memory>
#include <vector>

#include "profilers/counting/background.hpp"
#include "profilers/counting/span_counter.hpp"

namespace benchrun::runner {

struct Usage {
  double cpu_ns = 0;  // NaN if the spans were too short to tell
  double user_share = 0;
  double minor_faults = 0;
  double major_faults = 0;
  double waits = 0;
  double preemptions = 0;
  BackgroundCpu background;  // its part of `cpu_ns`
};

// What timed calls use: on the benchmark threads, on the threads that those start, and in children.
class UsageCounter {
 public:
  UsageCounter();
  ~UsageCounter();

  // As for a Probe, which has to calibrate the thread.
  ThreadProbe& attach_thread();
  void begin_calls();
  void end_calls();

  // Since the last call.
  Usage take();

  // With several benchmark threads there is no telling whose span some background work belongs to.
  bool follows_spans() const { return threads_.size() == 1; }

 private:
  class Thread;

  std::vector<std::unique_ptr<Thread>> threads_;
  BackgroundCounter background_{BackgroundCounter::Detail::everything};
};

}  // namespace benchrun::runner
