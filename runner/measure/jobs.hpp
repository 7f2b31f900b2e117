#pragma once

#include <condition_variable>

#include "base/error.hpp"
#include "os/affinity.hpp"
#include "os/host_lock.hpp"
#include "os/machine.hpp"
#include "os/processes.hpp"

namespace benchrun::runner {

// The one CPU on which both sides of a pair take their turns. The host joins them there: waking a process on
// an idle CPU takes longer than half a slice.
class SharedCpu {
 public:
  // A job keeps to its own CPU.
  // It starts where the scheduler has put the host, which is its guess at a free CPU.
  explicit SharedCpu(std::vector<int> usable, std::optional<int> cpu_of_job = std::nullopt)
      : host_cpus_(allowed_cpus()),
        usable_(std::move(usable)),
        homes_(cpu_of_job ? std::vector{*cpu_of_job} : fastest_cpus(usable_)),
        is_of_job_(cpu_of_job.has_value()),
        index_((std::find(homes_.begin(), homes_.end(), sched_getcpu()) - homes_.begin()) % homes_.size()) {}

  SharedCpu(const SharedCpu&) = delete;
  SharedCpu& operator=(const SharedCpu&) = delete;
  ~SharedCpu() { confine_thread(host_cpus_); }

  // Each confines the host, and returns the CPUs for the forks.
  std::vector<int> gather() {
    std::vector<int> home{homes_[index_]};
    confine_thread(home);
    return home;
  }

  std::vector<int> spread() {
    confine_thread(host_cpus_);
    return usable_;
  }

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
inline std::vector<int> cpus_for_jobs(std::size_t asked, std::vector<int> cores, double quota) {
  // Beyond this, jobs mostly wait for the host and crowd the shared cache.
  constexpr std::size_t most_chosen = 8;
  std::size_t count = std::min(asked == 0 ? most_chosen : asked, cores.size());
  if (quota > 0) count = std::clamp<std::size_t>(static_cast<std::size_t>(quota), 1, count);
  // The first CPUs take most of the interrupts.
  cores.erase(cores.begin(), cores.end() - static_cast<std::ptrdiff_t>(count));
  return cores;
}

// A thread for each job. They last as long as this, since a fork dies with the thread that started it.
class Jobs {
 public:
  using Work = std::function<void(SharedCpu&)>;

  Jobs(const std::vector<int>& own_cpus, const std::vector<int>& usable) try {
    for (const int cpu : own_cpus)
      threads_.emplace_back([this, cpu, usable](const std::stop_token& stop) { serve(stop, cpu, usable); });
  } catch (const std::system_error& error) {
    throw InputError(std::string("cannot start the jobs: ") + error.what() + "; try --jobs 1");
  }

  // Has every job call `work` under the HostLock, and waits for all. Throws what the first of them threw.
  void run_on_each(const Work& work) {
    std::unique_lock lock(mutex_);
    work_ = &work;
    busy_ = threads_.size();
    ++round_;
    changed_.notify_all();
    while (!changed_.wait_for(lock, std::chrono::seconds(1), [this] { return busy_ == 0; })) {
      // The alarm that ends a blocked write after Ctrl-C reaches only one thread.
      if (!InterruptWatch::is_interrupted()) continue;
      for (std::jthread& thread : threads_) pthread_kill(thread.native_handle(), SIGALRM);
    }
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  void serve(const std::stop_token& stop, int own_cpu, const std::vector<int>& usable) {
    std::unique_lock lock(mutex_);
    for (std::size_t done = 0; changed_.wait(lock, stop, [&] { return round_ != done; }); done = round_) {
      lock.unlock();
      std::exception_ptr error;
      try {
        const HostLock turn = HostLock::for_job();
        SharedCpu cpu(usable, own_cpu);
        (*work_)(cpu);
      } catch (...) {
        error = std::current_exception();
      }
      lock.lock();
      if (!error_) error_ = error;
      --busy_;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  const Work* work_ = nullptr;
  std::size_t round_ = 0;
  std::size_t busy_ = 0;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;  // last, so that they end first
};

}  // namespace benchrun::runner
