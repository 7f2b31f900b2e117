#pragma once

#include <condition_variable>

#include "base/standard.hpp"

namespace benchrun::runner {

// The one CPU on which both sides of a pair take their turns. The host joins them there: waking a process on
// an idle CPU takes longer than half a slice.
class SharedCpu {
 public:
  // A job keeps to its own CPU.
  explicit SharedCpu(std::vector<int> usable, std::optional<int> cpu_of_job = std::nullopt);
  SharedCpu(const SharedCpu&) = delete;
  SharedCpu& operator=(const SharedCpu&) = delete;
  ~SharedCpu();

  // Each confines the host, and returns the CPUs for the forks.
  std::vector<int> gather();
  std::vector<int> spread();

  bool is_of_job() const { return is_of_job_; }

  // Something else wants this CPU.
  void move_on() { index_ = (index_ + 1) % homes_.size(); }

 private:
  std::vector<int> host_cpus_;
  std::vector<int> usable_;
  std::vector<int> homes_;  // that it may gather on
  bool is_of_job_;
  std::size_t index_;
};

// The CPU of each job. `asked` is 0 to choose; fewer come back if there are not that many cores, or the
// quota (in CPUs; 0 for none) is less.
std::vector<int> cpus_for_jobs(std::size_t asked, std::vector<int> cores, double quota);

// A thread for each job. They last as long as this, since a fork dies with the thread that started it.
class Jobs {
 public:
  using Work = std::function<void(SharedCpu&)>;

  Jobs(const std::vector<int>& own_cpus, const std::vector<int>& usable);

  // Has every job call `work` under the HostLock, and waits for all. Throws what the first of them threw.
  void run_on_each(const Work& work);

 private:
  void serve(const std::stop_token& stop, int own_cpu, const std::vector<int>& usable);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  const Work* work_ = nullptr;
  std::size_t round_ = 0;
  std::size_t busy_ = 0;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;  // last, so that they end first
};

}  // namespace benchrun::runner
