#pragma once

#include <pthread.h>
#include <sys/types.h>

#include <ctime>

#include "model/measurement.hpp"

// The work of the threads and processes that a benchmark starts itself, as seen from inside its fork.
namespace benchrun::runner {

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
