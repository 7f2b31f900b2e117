#include "launch/home_cpu.hpp"

#include <sched.h>

#include <algorithm>

#include "worker/affinity.hpp"

namespace benchrun::runner {

// It starts where the scheduler has put the host, which is its guess at a free CPU.
HomeCpu::HomeCpu(std::vector<int> usable)
    : host_cpus_(allowed_cpus()),
      usable_(std::move(usable)),
      index_((std::find(usable_.begin(), usable_.end(), sched_getcpu()) - usable_.begin()) % usable_.size()) {
}

HomeCpu::~HomeCpu() { confine_thread(host_cpus_); }

std::vector<int> HomeCpu::gather() {
  std::vector<int> home{usable_[index_]};
  confine_thread(home);
  return home;
}

std::vector<int> HomeCpu::spread() {
  confine_thread(host_cpus_);
  return usable_;
}

}  // namespace benchrun::runner
