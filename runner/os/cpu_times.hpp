#pragma once

#include <vector>

namespace benchrun::runner {

// Counters that only grow, in steps of about 10 ms, for a set of CPUs together.
struct CpuTimes {
  double all_ns = 0;
  double other_work_ns =
      0;  // not idle, and spent neither by this process nor by the children that it has reaped
};

CpuTimes read_cpu_times(const std::vector<int>& cpus);

}  // namespace benchrun::runner
