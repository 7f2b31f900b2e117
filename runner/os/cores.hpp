#pragma once

#include <string>
#include <vector>

namespace benchrun::runner {

// The first of these CPUs on each physical core.
std::vector<int> one_cpu_per_core(const std::vector<int>& cpus,
                                  const std::string& sysfs = "/sys/devices/system/cpu");

}  // namespace benchrun::runner
