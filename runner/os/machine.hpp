#pragma once

#include <filesystem>
#include <optional>

#include "model/facts.hpp"

namespace benchrun::runner {

HostFacts read_host_facts();

// From a processor's folder in sysfs.
std::vector<CacheFacts> read_caches(const std::filesystem::path& cpu);

// The tightest CPU limit on this process's control group or its parents, in CPUs. `root` holds proc and sys.
std::optional<double> read_cpu_quota(const std::filesystem::path& root);

}  // namespace benchrun::runner
