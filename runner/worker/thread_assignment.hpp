#pragma once

#include <benchrun/abi.h>

#include <vector>

namespace benchrun::runner {

// Threads fill the first group member by member, then the second, and so on.
// `threads` is a multiple of the distribution's sum.
std::vector<benchrun_thread_info> assign_threads(int threads, const std::vector<int>& distribution);

}  // namespace benchrun::runner
