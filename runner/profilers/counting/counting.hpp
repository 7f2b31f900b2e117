#pragma once

#include <pthread.h>

#include "profilers/probe.hpp"

namespace benchrun::runner {

// A counter's value, with how long it was wanted and how long it really counted.
struct Count {
  std::uint64_t value = 0;
  std::uint64_t enabled = 0;
  std::uint64_t running = 0;
};

// The value as if it had counted all the time; NaN if it never did.
double scaled(const Count& count);

// What remains of `total` without the cost of reading it. NaN where that cost is the larger part and varies
// from one reading to the next, since the rest would be noise.
double net_of_reading(double total, double cost, bool cost_is_exact);

// Sums, over the timed spans of one thread, counters that take a system call to read.
class SpanCounter : public ThreadProbe {
 public:
  struct Total {
    Count count;
    double reading_cost = 0;  // the part of the count that empty spans would have had too
  };

  explicit SpanCounter(std::size_t counters);
  SpanCounter(const SpanCounter&) = delete;
  SpanCounter& operator=(const SpanCounter&) = delete;
  ~SpanCounter() override;

  void resume() override { read(start_); }
  void pause() override;

  // Since the last call.
  std::vector<Total> take();

  // Measures empty spans, for all the counters of this thread together: the outer ones see the inner ones.
  static void calibrate_thread();

 private:
  virtual void read(std::span<Count> counts) = 0;

  std::vector<Count> start_, end_, sums_;
  std::vector<double> empty_span_;
  std::uint64_t spans_ = 0;
};

// The work of the threads and processes that a benchmark starts itself, as seen from inside its fork.

// Marks a thread as one of the harness's for as long as this lives. All others are the benchmark's.
class OwnThread {
 public:
  explicit OwnThread(pthread_t thread = pthread_self());
  OwnThread(const OwnThread&) = delete;
  OwnThread& operator=(const OwnThread&) = delete;
  ~OwnThread();

 private:
  pthread_t thread_;
};

// False if this process has never had a second thread.
bool may_have_threads();

std::vector<pid_t> background_threads();
// Those, and the threads of all descendants of this process.
std::vector<pid_t> background_tasks();

clockid_t cpu_clock_of_thread(pid_t thread);

struct BackgroundUse {
  BackgroundCpu cpu;
  double minor_faults = 0;
  double major_faults = 0;
  double waits = 0;
  double preemptions = 0;
  // Of the whole process and its children, the harness's threads too: good only for their ratio.
  double user_us = 0;
  double system_us = 0;

  void add(const BackgroundUse& other, double factor = 1);
};

// Sums the use over stretches of time. It is the whole process's, which keeps that of threads that have
// ended, less that of the harness's threads.
class BackgroundCounter {
 public:
  enum class Detail { cpu_time, everything };

  explicit BackgroundCounter(Detail detail) : detail_(detail) {}

  // A stretch may end on another thread than it began on.
  void begin();
  void end();
  // Since the last call.
  BackgroundUse take();

 private:
  Detail detail_;
  BackgroundUse sum_;
};

}  // namespace benchrun::runner
