#pragma once

#include <sched.h>

#include "base/standard.hpp"

// All in this header, so that the worker needs nothing of this room's library.
namespace benchrun::runner {

// The kernel's largest configuration has 8,192 CPUs, which is more than one cpu_set_t holds.
using CpuSets = std::array<cpu_set_t, 8>;

// The CPUs that the calling thread may run on, ascending.
inline std::vector<int> allowed_cpus() {
  CpuSets sets{};
  if (sched_getaffinity(0, sizeof sets, sets.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read the CPU affinity");
  }
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof sets, sets.data()));
  std::vector<int> cpus;
  for (int cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof sets, sets.data())) cpus.push_back(cpu);
  }
  return cpus;
}

// Keeps the calling thread, and threads that it starts later, on these CPUs. An empty list changes nothing.
inline void confine_thread(std::span<const int> cpus) {
  if (cpus.empty()) return;
  CpuSets sets{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof sets, sets.data());
  if (sched_setaffinity(0, sizeof sets, sets.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot pin to the chosen CPUs");
  }
}

}  // namespace benchrun::runner
