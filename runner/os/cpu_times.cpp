#include "os/cpu_times.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <limits>
#include <numeric>
#include <set>
#include <string>

namespace benchrun::runner {

CpuTimes read_cpu_times(const std::vector<int>& cpus) {
  std::set<std::string> wanted;
  for (const int cpu : cpus) wanted.insert("cpu" + std::to_string(cpu));
  const double tick_ns = 1e9 / static_cast<double>(sysconf(_SC_CLK_TCK));

  CpuTimes times;
  std::ifstream stat("/proc/stat");
  for (std::string name; stat >> name && name.starts_with("cpu");) {
    // User, nice, system, idle, waiting for a disk, two kinds of interrupt, and taken by the hypervisor.
    std::array<double, 8> ticks{};
    for (double& count : ticks) stat >> count;
    stat.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    if (!wanted.contains(name)) continue;
    const double all = std::accumulate(ticks.begin(), ticks.end(), 0.0);
    times.all_ns += all * tick_ns;
    times.other_work_ns += (all - ticks[3] - ticks[4]) * tick_ns;
  }
  for (const auto whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(whose, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      times.other_work_ns -= static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_usec) * 1e3;
  }
  return times;
}

}  // namespace benchrun::runner
