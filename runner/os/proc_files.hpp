#pragma once

#include <dirent.h>

#include "base/standard.hpp"

// Reads /proc for the host, the worker and the starter. So it uses no streams, whose start-up every fork
// would pay for, and what takes no std::string needs only libc. What is missing counts as empty.
namespace benchrun::runner {

// "/proc/12/status", or for one thread "/proc/12/task/13/status".
struct ProcPath {
  ProcPath(pid_t process, const char* file) {
    std::snprintf(text, sizeof text, "/proc/%d/%s", process, file);
  }
  ProcPath(pid_t process, pid_t thread, const char* file) {
    std::snprintf(text, sizeof text, "/proc/%d/task/%d/%s", process, thread, file);
  }
  operator const char*() const { return text; }

  char text[64];
};

// Each line comes without its newline. False if there is no such file.
template <class Use>
bool for_each_line(const char* path, Use use) {
  std::FILE* file = std::fopen(path, "re");
  if (file == nullptr) return false;
  char* line = nullptr;
  std::size_t room = 0;
  for (ssize_t length = 0; (length = getline(&line, &room, file)) > 0;) {
    if (line[length - 1] == '\n') line[length - 1] = '\0';
    use(line);
  }
  std::free(line);
  std::fclose(file);
  return true;
}

// What follows `label` in a file of lines such as "State: S".
inline std::string labelled_value(const char* path, std::string_view label) {
  std::string value;
  for_each_line(path, [&](std::string_view line) {
    if (line.starts_with(label)) value = line.substr(label.size());
  });
  return value;
}

// Processes, threads or descriptors, without 0.
template <class Use>
void for_each_number_in(const char* folder, Use use) {
  DIR* entries = opendir(folder);
  if (entries == nullptr) return;
  while (const dirent* entry = readdir(entries)) {
    if (const int number = std::atoi(entry->d_name); number > 0) use(number);
  }
  closedir(entries);
}

inline std::vector<int> numbers_in(const char* folder) {
  std::vector<int> numbers;
  for_each_number_in(folder, [&numbers](int number) { numbers.push_back(number); });
  return numbers;
}

inline std::vector<pid_t> threads_of(pid_t process) { return numbers_in(ProcPath(process, "task")); }

// "/some/file", "pipe:[123]" or the like.
inline std::string target_of(pid_t process, int descriptor) {
  char target[PATH_MAX];
  const ssize_t length =
      readlink(ProcPath(process, ("fd/" + std::to_string(descriptor)).c_str()), target, sizeof target);
  return {target, static_cast<std::size_t>(length > 0 ? length : 0)};
}

// The file "stat" of a process or a thread, by the numbers of proc(5). It leaves the heap alone.
class ProcStat {
 public:
  explicit ProcStat(const char* path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = read(file, text_, sizeof text_ - 1);
    close(file);
    text_[size > 0 ? size : 0] = '\0';
  }

  bool exists() const { return *text_ != '\0'; }
  bool is_runnable() const { return *field(3) == 'R'; }
  pid_t parent() const { return static_cast<pid_t>(number(4)); }
  int last_cpu() const { return static_cast<int>(number(39)); }
  std::uint64_t number(int place) const { return std::strtoull(field(place), nullptr, 10); }

 private:
  const char* field(int place) const {
    // The second is the program's name, which is in brackets and may hold anything.
    const char* at = std::strrchr(text_, ')');
    for (int passed = 2; at != nullptr && passed < place; ++passed) at = std::strchr(at + 1, ' ');
    return at != nullptr ? at + 1 : "";
  }

  char text_[1280];
};

// Those that one thread has started or adopted, zombies included.
template <class Use>
void for_each_child(pid_t process, pid_t thread, Use use) {
  const bool is_listed = for_each_line(ProcPath(process, thread, "children"), [&use](char* rest) {
    while (const long child = std::strtol(rest, &rest, 10)) use(static_cast<pid_t>(child));
  });
  // Some kernels are built without that list. Then all children count as the first thread's.
  if (is_listed || thread != process) return;
  for_each_number_in("/proc", [&](pid_t other) {
    if (ProcStat(ProcPath(other, "stat")).parent() == process) use(other);
  });
}

// The process itself comes first.
inline std::vector<pid_t> with_descendants(pid_t process) {
  std::vector<pid_t> found{process};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const pid_t thread : threads_of(found[i]))
      for_each_child(found[i], thread, [&found](pid_t child) { found.push_back(child); });
  }
  return found;
}

// What the threads of a fork are doing, as seen from the host.

bool has_runnable_thread(pid_t process, pid_t except = 0);

// After SIGSTOP and SIGCONT some system calls fail with EINTR, even in a program that handles no signal. This
// says whether a worker and its descendants, apart from the worker's wait for its next window, keep clear of
// them.
bool survives_stopping(pid_t worker);

// Finds out whether all threads of a process sleep where only one of them could wake another: on a lock, a
// condition, a semaphore, or a pipe that no other process has. A wait with a time limit never counts.
class DeadlockWatch {
 public:
  // Looks at most twice a second, and answers true when two looks in a row found that nothing had moved.
  bool is_stuck(pid_t process, std::int64_t now_ns);

 private:
  std::int64_t next_look_ns_ = 0;
  std::string last_seen_;
};

}  // namespace benchrun::runner
