#pragma once

#include <sys/resource.h>
#include <sys/utsname.h>

#include "model/result.hpp"
#include "os/affinity.hpp"
#include "os/clock.hpp"

// What the kernel says about this machine and its CPUs.
namespace benchrun::runner {

inline std::string cpu_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  std::string arm_name;
  // The first processor's entry ends at a blank line.
  for (std::string line; std::getline(cpuinfo, line) && !line.empty();) {
    const std::string_view value = trimmed(std::string_view(line).substr(line.find(':') + 1));
    if (line.starts_with("model name")) return std::string(value);
    if (line.starts_with("CPU implementer")) (arm_name += "implementer ") += value;
    if (line.starts_with("CPU part")) (arm_name += " part ") += value;
  }
  return arm_name;
}

inline std::optional<double> quota_in(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

// Whether a file such as "0-7,12" has it.
inline bool lists_cpu(const fs::path& file, int cpu) {
  std::ifstream list(file);
  for (int first = 0, last = 0; list >> first; list.ignore()) {
    last = first;
    if (list.peek() == '-') list.ignore() >> last;
    if (first <= cpu && cpu <= last) return true;
  }
  return false;
}

// From a processor's folder in sysfs.
inline std::vector<CacheFacts> read_caches(const fs::path& cpu) {
  std::vector<CacheFacts> caches;
  for (CacheFacts cache;; caches.push_back(std::exchange(cache, {}))) {
    const fs::path folder = cpu / "cache" / ("index" + std::to_string(caches.size()));
    if (!(std::ifstream(folder / "type") >> cache.type)) return caches;
    std::ifstream(folder / "level") >> cache.level;
    std::ifstream(folder / "size") >> cache.bytes;  // always as "32K"
    cache.bytes *= 1024;
    std::ifstream mask(folder / "shared_cpu_map");
    for (std::uint32_t bits = 0; mask >> std::hex >> bits; mask.ignore()) cache.cpus += std::popcount(bits);
  }
}

// The tightest CPU limit on this process's control group or its parents, in CPUs. `root` holds proc and sys.
inline std::optional<double> read_cpu_quota(const fs::path& root) {
  std::optional<double> tightest;
  std::ifstream membership(root / "proc/self/cgroup");
  for (std::string line; std::getline(membership, line);) {
    // "0::/path" in version 2; "4:cpu,cpuacct:/path" in version 1.
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::vector<std::string> controllers = split(fields[1], ',');
    if (!fields[1].empty() && std::find(controllers.begin(), controllers.end(), "cpu") == controllers.end())
      continue;
    for (fs::path group = fs::path(fields[2]).relative_path();; group = group.parent_path()) {
      const std::optional<double> quota = quota_in(root / "sys/fs/cgroup" / fields[1] / group);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
      if (group.empty()) break;
    }
  }
  return tightest;
}

inline HostFacts read_host_facts() {
  utsname system{};
  uname(&system);
  const std::vector<int> cpus = allowed_cpus();
  const fs::path cpu = "/sys/devices/system/cpu/cpu" + std::to_string(cpus.front());
  HostFacts facts{.name = system.nodename,
                  .cpu = cpu_name(),
                  .architecture = system.machine,
                  .kernel = system.release,
                  .cpus = static_cast<int>(cpus.size()),
                  .cpu_quota = read_cpu_quota("/"),
                  .caches = read_caches(cpu)};
  std::ifstream(cpu / "cpufreq/scaling_governor") >> facts.governor;
  return facts;
}

// The first of these CPUs on each physical core.
inline std::vector<int> one_cpu_per_core(const std::vector<int>& cpus,
                                         const std::string& sysfs = "/sys/devices/system/cpu") {
  std::set<std::string> cores;
  std::vector<int> chosen;
  for (const int cpu : cpus) {
    std::string siblings = std::to_string(cpu);
    std::ifstream(sysfs + "/cpu" + siblings + "/topology/thread_siblings_list") >> siblings;
    if (cores.insert(siblings).second) chosen.push_back(cpu);
  }
  return chosen;
}

// Those of the fastest kind among these CPUs, which on most processors is all of them.
inline std::vector<int> fastest_cpus(std::vector<int> cpus, const fs::path& devices = "/sys/devices") {
  const auto keep_best = [&cpus](double least_share, const auto& rating_of) {
    double best = 0;
    for (const int cpu : cpus) best = std::max<double>(best, rating_of(cpu));
    std::erase_if(cpus, [&](int cpu) { return rating_of(cpu) < least_share * best; });
  };
  const auto number_in = [&devices](const char* file) {
    return [&devices, file](int cpu) {
      double number = 0;
      std::ifstream(devices / "system/cpu" / ("cpu" + std::to_string(cpu)) / file) >> number;
      return number;
    };
  };
  // Intel names its kinds, Arm rates them, and AMD's compact cores show only in their top frequency. Favoured
  // cores of one kind are a few percent ahead of the others.
  keep_best(1, [&devices](int cpu) { return lists_cpu(devices / "cpu_core/cpus", cpu) ? 1 : 0; });
  keep_best(0.9, number_in("cpu_capacity"));
  keep_best(0.8, number_in("cpufreq/cpuinfo_max_freq"));
  return cpus;
}

// Counters that only grow, in steps of about 10 ms, for a set of CPUs together.
struct CpuTimes {
  double all_ns = 0;
  // Not idle, and spent neither by this process nor by the children that it has reaped.
  double other_work_ns = 0;
};

inline CpuTimes read_cpu_times(const std::vector<int>& cpus) {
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
    times.other_work_ns -=
        static_cast<double>(nanoseconds_of(usage.ru_utime) + nanoseconds_of(usage.ru_stime));
  }
  return times;
}

}  // namespace benchrun::runner
