#pragma once

#include "build/build.hpp"

// Finds the programs that a project builds as benchmarks, where they use no framework that benchrun replaces.
namespace benchrun::runner {

// Whether it is an executable with machine code, and no library.
bool is_built_program(const fs::path& path);

// Nothing unless its name, its place or its sources show that it is a benchmark. `name` is a relative path.
std::optional<TimerProgram> as_timer_program(const fs::path& name, const std::string& file,
                                             const std::vector<fs::path>& sources);

// Those that Meson lists as benchmarks, or else those that the job's command has made since `start`.
std::vector<TimerProgram> timer_programs_of_command(const BuildJob& job, fs::file_time_type start);

}  // namespace benchrun::runner
