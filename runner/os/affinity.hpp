#pragma once

#include <span>
#include <vector>

namespace benchrun::runner {

// The CPUs that the calling thread may run on, ascending.
std::vector<int> allowed_cpus();

// Keeps the calling thread, and threads that it starts later, on these CPUs. An empty list changes nothing.
void confine_thread(std::span<const int> cpus);

}  // namespace benchrun::runner
