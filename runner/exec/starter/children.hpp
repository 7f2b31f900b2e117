#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "exec/starter/messages.hpp"

// The starter adopts every orphan of a command, so whatever is left of one descends from its children.
namespace benchrun::runner::starter {

inline constexpr int parent_field = 4;
inline constexpr int cpu_field = 39;

// By its number in proc(5). Negative if the process is gone.
inline int stat_field(pid_t process, int number) {
  char text[1024];
  std::snprintf(text, sizeof text, "/proc/%d/stat", process);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return -1;
  const ssize_t size = read(file, text, sizeof text - 1);
  close(file);
  text[size > 0 ? size : 0] = '\0';
  const char* at = std::strrchr(text, ')');
  for (int field = 2; at != nullptr && field < number; ++field) at = std::strchr(at + 1, ' ');
  return at != nullptr ? std::atoi(at) : -1;
}

inline std::int64_t nanoseconds_of(const timeval& time) {
  return time.tv_sec * 1'000'000'000LL + time.tv_usec * 1000;
}

inline pid_t reap_into(Usage& usage, pid_t process, int options, int* status = nullptr) {
  rusage own{};
  const pid_t reaped = wait4(process, status, options | __WALL, &own);
  usage.user_ns += nanoseconds_of(own.ru_utime);
  usage.system_ns += nanoseconds_of(own.ru_stime);
  if (own.ru_maxrss > usage.peak_kib) usage.peak_kib = own.ru_maxrss;
  usage.minor_faults += own.ru_minflt;
  usage.major_faults += own.ru_majflt;
  usage.waits += own.ru_nvcsw;
  usage.preemptions += own.ru_nivcsw;
  return reaped;
}

// Reaps those that have ended, and says whether any is left.
inline bool has_children(Usage& usage) {
  pid_t reaped = 0;
  do reaped = reap_into(usage, -1, WNOHANG);
  while (reaped > 0);
  return reaped == 0;
}

// Returns how many were still running.
inline int end_descendants(Usage& usage) {
  int ended = 0;
  for (int before = -1; ended != before && has_children(usage);) {
    before = ended;
    DIR* processes = opendir("/proc");
    if (processes == nullptr) break;
    while (const dirent* entry = readdir(processes)) {
      const pid_t process = std::atoi(entry->d_name);
      if (process <= 0 || stat_field(process, parent_field) != getpid()) continue;
      // All of its own group at once, or processes that keep forking could stay ahead.
      kill(-process, SIGKILL);
      if (kill(process, SIGKILL) != 0) continue;
      reap_into(usage, process, 0);
      ++ended;
    }
    closedir(processes);
  }
  return ended;
}

}  // namespace benchrun::runner::starter
