#pragma once

#include "model/result.hpp"

// What the kernel says about this machine and its CPUs.
namespace benchrun::runner {

HostFacts read_host_facts();

// From a processor's folder in sysfs.
std::vector<CacheFacts> read_caches(const fs::path& cpu);

// The tightest CPU limit on this process's control group or its parents, in CPUs. `root` holds proc and sys.
std::optional<double> read_cpu_quota(const fs::path& root);

// The first of these CPUs on each physical core.
std::vector<int> one_cpu_per_core(const std::vector<int>& cpus,
                                  const std::string& sysfs = "/sys/devices/system/cpu");

// Those of the fastest kind among these CPUs, which on most processors is all of them.
std::vector<int> fastest_cpus(std::vector<int> cpus, const fs::path& devices = "/sys/devices");

// Counters that only grow, in steps of about 10 ms, for a set of CPUs together.
struct CpuTimes {
  double all_ns = 0;
  // Not idle, and spent neither by this process nor by the children that it has reaped.
  double other_work_ns = 0;
};

CpuTimes read_cpu_times(const std::vector<int>& cpus);

}  // namespace benchrun::runner
