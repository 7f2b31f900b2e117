#pragma once

#include "profilers/sampling/samples.hpp"

namespace benchrun::runner {

// Samples the user code of the programs that a process starts while `work` runs, with their threads and
// children. A stack has the innermost frame, and from a library of the system also the program's own that
// probably called it. Throws InputError where perf events are denied.
Samples sample_from_outside(pid_t parent, const std::vector<int>& cpus, int frequency,
                            const std::function<void()>& work);

}  // namespace benchrun::runner
