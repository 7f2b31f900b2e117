#include "os/cores.hpp"

#include <fstream>
#include <set>

namespace benchrun::runner {

std::vector<int> one_cpu_per_core(const std::vector<int>& cpus, const std::string& sysfs) {
  std::set<std::string> cores;
  std::vector<int> chosen;
  for (const int cpu : cpus) {
    std::string siblings = std::to_string(cpu);
    std::ifstream(sysfs + "/cpu" + siblings + "/topology/thread_siblings_list") >> siblings;
    if (cores.insert(siblings).second) chosen.push_back(cpu);
  }
  return chosen;
}

}  // namespace benchrun::runner
