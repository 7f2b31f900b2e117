#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

// Finds processes that left their fork's process group, as daemons do.
namespace benchrun::runner {

// Of a folder in /proc: processes, threads or descriptors, without 0.
std::vector<pid_t> numbered_entries(const std::string& folder);

// The children of this process, zombies included.
std::vector<pid_t> own_children();

// Holds a fork's folder as TMPDIR does, for the sake of forks and daemons that are given another TMPDIR.
inline constexpr const char* folder_variable = "BENCHRUN_FORK_FOLDER";

// Whether a process's folder lies in `scratch`, as it does only in this host's forks and their descendants.
bool uses_scratch(pid_t process, const std::string& scratch);

// Whether it is the fork that has this folder, or descends from it.
bool has_folder(pid_t process, const std::string& folder);

std::vector<pid_t> processes_using_scratch(const std::string& scratch);

bool has_runnable_thread(pid_t process, pid_t except = 0);

std::vector<pid_t> with_descendants(pid_t process);

// After SIGSTOP and SIGCONT some system calls fail with EINTR, even in a program that handles no signal. This
// says whether a worker and its descendants, apart from the worker's wait for its next window, keep clear of
// them.
bool survives_stopping(pid_t worker);

// Whether it has more threads than `expected_threads`, or any child.
bool has_more_threads_or_children(pid_t process, std::size_t expected_threads);

}  // namespace benchrun::runner
