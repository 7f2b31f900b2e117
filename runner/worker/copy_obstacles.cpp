#include "worker/copy_obstacles.hpp"

#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>

#include "worker/proc_files.hpp"

namespace benchrun::runner {
namespace {

bool has_other_threads() {
  // A thread that has just been joined stays listed for a moment.
  for (int look = 0; look < 50; ++look) {
    if (numbers_in("/proc/self/task").size() <= 1) return false;
    usleep(1000);
  }
  return true;
}

bool has_children() {
  siginfo_t child{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

bool has_timer() {
  bool found = false;
  for_each_line("/proc/self/timers", [&found](const char*) { found = true; });
  for (const auto kind : {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF}) {
    itimerval timer{};
    found = found || (getitimer(kind, &timer) == 0 && timerisset(&timer.it_value));
  }
  return found;
}

std::string obstacle_in_file(int descriptor) {
  char path[PATH_MAX];
  const ssize_t length = readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path, sizeof path);
  const std::string name(path, std::max<ssize_t>(length, 0));
  for (const char* stateless : {"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}) {
    if (name == stateless) return {};
  }
  if (name.starts_with("socket:")) return "it has an open socket, which copies would share";
  if (name.starts_with("pipe:")) return "it has an open pipe, which copies would share";
  return "it has an open file, which copies would share: " + name;
}

std::string obstacle_in_memory(const std::vector<Mapping>& mappings, const void* status_page,
                               std::size_t more_processes) {
  std::size_t own_bytes = 0;
  for (const Mapping& mapping : mappings) {
    const std::string name = mapping.name.empty() ? "" : ": " + mapping.name;
    if (mapping.is_shared && mapping.is_writable &&
        mapping.start != reinterpret_cast<std::uintptr_t>(status_page))
      return "it has a shared mapping, where copies would see each other's writes" + name;
    if (!mapping.is_inherited && !mapping.name.starts_with("[v"))
      return "it has reserved huge pages, or memory marked MADV_DONTFORK" + name;
    own_bytes += mapping.anonymous_bytes;
  }
  std::size_t available = SIZE_MAX;
  for_each_line("/proc/meminfo",
                [&available](const char* line) { read_size(line, "MemAvailable:", available); });
  if (own_bytes * more_processes <= available) return {};
  return "there is too little free memory for copies of its " + std::to_string(own_bytes >> 20) + " MiB";
}

}  // namespace

std::vector<OpenFile> open_files() {
  std::vector<OpenFile> files;
  for (const int number : numbers_in("/proc/self/fd")) {
    // The folder's own descriptor is closed by now.
    if (struct stat file{}; number > STDERR_FILENO && fstat(number, &file) == 0)
      files.emplace_back(number, file.st_dev, file.st_ino);
  }
  return files;
}

std::string obstacle_to_copying(const std::vector<Mapping>& mappings, const std::vector<OpenFile>& harmless,
                                const void* status_page, std::size_t more_processes) {
  if (has_other_threads()) return "it has started threads, which a copy would lack";
  if (has_children()) return "it has a child process, which copies would share";
  if (has_timer()) return "it has set a timer, which a copy would lack";
  for (const OpenFile& file : open_files()) {
    if (std::find(harmless.begin(), harmless.end(), file) != harmless.end()) continue;
    if (std::string obstacle = obstacle_in_file(std::get<0>(file)); !obstacle.empty()) return obstacle;
  }
  return obstacle_in_memory(mappings, status_page, more_processes);
}

}  // namespace benchrun::runner
