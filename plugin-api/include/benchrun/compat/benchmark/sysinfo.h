// The machine, as Linux describes it.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "detail/libc.h"
#include "detail/text.h"
#include "macros.h"

namespace benchmark {

struct CPUInfo {
  struct CacheInfo {
    std::string type;
    int level;
    int size;
    int num_sharing;
  };

  enum Scaling { UNKNOWN, ENABLED, DISABLED };

  int num_cpus = benchrun_detail::libc::online_cpus();
  Scaling scaling = DISABLED;
  double cycles_per_second = 0;  // 0 if unknown
  std::vector<CacheInfo> caches;
  std::vector<double> load_avg;

  BENCHRUN_GBENCH_LOCAL static const CPUInfo& Get() {
    static const CPUInfo info;
    return info;
  }

 private:
  CPUInfo() {
    for (int cpu = 0; cpu < num_cpus; ++cpu) {
      const std::string governor = cpu_file(cpu, "cpufreq/scaling_governor");
      if (!governor.empty() && governor != "performance") scaling = ENABLED;
    }
    read_frequency();
    while (read_next_cache()) {
    }
    double loads[3];
    const int known = getloadavg(loads, 3);
    if (known > 0) load_avg.assign(loads, loads + known);
  }

  static std::string cpu_file(int cpu, const std::string& name) {
    return benchrun_detail::file_text("/sys/devices/system/cpu/cpu" + benchrun_detail::integer(cpu) + "/" +
                                      name);
  }

  void read_frequency() {
    cycles_per_second = 1e3 * std::atof(cpu_file(0, "cpufreq/cpuinfo_max_freq").c_str());
    if (cycles_per_second > 0) return;
    const std::string text = benchrun_detail::file_text("/proc/cpuinfo");
    const std::size_t colon = text.find(':', text.find("cpu MHz"));
    if (colon != std::string::npos) cycles_per_second = 1e6 * std::atof(&text[colon + 1]);
  }

  bool read_next_cache() {
    const std::string folder =
        "cache/index" + benchrun_detail::integer(static_cast<std::int64_t>(caches.size())) + "/";
    const int kibibytes = std::atoi(cpu_file(0, folder + "size").c_str());
    if (kibibytes == 0) return false;
    int sharing = 0;
    for (const std::string& word : benchrun_detail::split(cpu_file(0, folder + "shared_cpu_map"), ',')) {
      sharing += __builtin_popcountl(std::strtoul(word.c_str(), nullptr, 16));
    }
    caches.push_back({cpu_file(0, folder + "type"), std::atoi(cpu_file(0, folder + "level").c_str()),
                      kibibytes * 1024, sharing});
    return true;
  }
};

struct SystemInfo {
  enum class ASLR { UNKNOWN, ENABLED, DISABLED };

  std::string name = benchrun_detail::file_text("/proc/sys/kernel/hostname");
  ASLR ASLRStatus = ASLR::UNKNOWN;

  BENCHRUN_GBENCH_LOCAL static const SystemInfo& Get() {
    static const SystemInfo info;
    return info;
  }

 private:
  SystemInfo() {
    const std::string personality = benchrun_detail::file_text("/proc/self/personality");
    if (personality.empty()) return;
    const unsigned long no_randomising = 0x40000;
    const bool is_off = (std::strtoul(personality.c_str(), nullptr, 16) & no_randomising) != 0 ||
                        benchrun_detail::file_text("/proc/sys/kernel/randomize_va_space") == "0";
    ASLRStatus = is_off ? ASLR::DISABLED : ASLR::ENABLED;
  }
};

}  // namespace benchmark
