#include "measure/shared_cpu.hpp"

#include <sched.h>

#include <algorithm>

#include "os/affinity.hpp"

namespace benchrun::runner {

// It starts where the scheduler has put the host, which is its guess at a free CPU.
SharedCpu::SharedCpu(std::vector<int> usable, std::optional<int> cpu_of_job)
    : host_cpus_(allowed_cpus()),
      usable_(std::move(usable)),
      cpu_of_job_(cpu_of_job),
      index_((std::find(usable_.begin(), usable_.end(), sched_getcpu()) - usable_.begin()) % usable_.size()) {
}

SharedCpu::~SharedCpu() { confine_thread(host_cpus_); }

std::vector<int> SharedCpu::gather() {
  std::vector<int> home{cpu_of_job_.value_or(usable_[index_])};
  confine_thread(home);
  return home;
}

std::vector<int> SharedCpu::spread() {
  confine_thread(host_cpus_);
  return usable_;
}

}  // namespace benchrun::runner
