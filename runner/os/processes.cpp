#include "os/processes.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>

namespace benchrun::runner {
namespace {

// What follows the program's name, which is in brackets and may hold anything.
std::istringstream stat_fields(const std::string& folder) {
  std::string status;
  std::getline(std::ifstream(folder + "/stat"), status, '\0');
  return std::istringstream(status.substr(status.rfind(')') + 1));
}

pid_t parent_of(pid_t process) {
  std::istringstream fields = stat_fields(fmt::format("/proc/{}", process));
  char state = 0;
  pid_t parent = 0;
  fields >> state >> parent;
  return parent;
}

std::vector<pid_t> children_of(pid_t process, pid_t thread) {
  std::vector<pid_t> children;
  if (std::ifstream list(fmt::format("/proc/{}/task/{}/children", process, thread)); list) {
    for (pid_t child = 0; list >> child;) children.push_back(child);
    return children;
  }
  // Some kernels are built without that list.
  children = numbered_entries("/proc");
  std::erase_if(children, [process](pid_t other) { return parent_of(other) != process; });
  return children;
}

bool has_epoll_descriptor(pid_t process) {
  for (const pid_t descriptor : numbered_entries(fmt::format("/proc/{}/fd", process))) {
    std::error_code ignored;
    const auto target =
        std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", process, descriptor), ignored);
    if (target == "anon_inode:[eventpoll]" || target == "anon_inode:[io_uring]") return true;
  }
  return false;
}

// As signal(7) lists them. Calls on sockets belong here only with a timeout, which cannot be seen from
// outside.
bool fails_after_stop(long system_call) {
  constexpr long calls[] = {SYS_semop,   SYS_semtimedop, SYS_rt_sigtimedwait, SYS_io_getevents, SYS_accept,
                            SYS_accept4, SYS_connect,    SYS_recvfrom,        SYS_recvmsg,      SYS_recvmmsg};
  return std::find(std::begin(calls), std::end(calls), system_call) != std::end(calls);
}

// An exec hides the environment for a moment, and cuts short a reading that has begun.
bool exec_spoiled_reading(pid_t process, std::size_t bytes_read) {
  std::istringstream text = stat_fields(fmt::format("/proc/{}", process));
  const std::vector<std::string> fields(std::istream_iterator<std::string>(text), {});
  // By the numbers of proc(5), of which the first two have been passed.
  const auto field = [&fields](std::size_t number) {
    return number - 3 < fields.size() ? std::stoull(fields[number - 3]) : 0;
  };
  const bool is_loading = field(23) != 0 && field(26) == 0;  // it has memory, but no code yet
  return bytes_read < field(51) - field(50) || (is_loading && bytes_read == 0);
}

std::vector<std::string> variables_of(pid_t process) {
  constexpr int most_readings = 200;
  for (int reading = 1;; ++reading) {
    std::ifstream environment(fmt::format("/proc/{}/environ", process));
    if (!environment) return {};
    std::vector<std::string> variables;
    std::size_t bytes = 0;
    for (std::string variable; std::getline(environment, variable, '\0'); bytes += variable.size() + 1)
      variables.push_back(variable);
    if (reading == most_readings || !exec_spoiled_reading(process, bytes)) return variables;
    usleep(1000);
  }
}

}  // namespace

std::vector<pid_t> numbered_entries(const std::string& folder) {
  std::vector<pid_t> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (const pid_t number = std::atoi(entry->path().filename().c_str()); number > 0)
      numbers.push_back(number);
  }
  return numbers;
}

std::vector<pid_t> with_descendants(pid_t process) {
  std::vector<pid_t> found{process};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const pid_t thread : numbered_entries(fmt::format("/proc/{}/task", found[i]))) {
      for (const pid_t child : children_of(found[i], thread)) found.push_back(child);
    }
  }
  return found;
}

bool survives_stopping(pid_t worker) {
  int receiving = 0;
  for (const pid_t process : with_descendants(worker)) {
    if (has_epoll_descriptor(process)) return false;
    for (const pid_t thread : numbered_entries(fmt::format("/proc/{}/task", process))) {
      long system_call = -1;
      if (!(std::ifstream(fmt::format("/proc/{}/task/{}/syscall", process, thread)) >> system_call)) continue;
      const bool is_own_wait = process == worker && system_call == SYS_recvfrom && receiving++ == 0;
      if (fails_after_stop(system_call) && !is_own_wait) return false;
    }
  }
  return true;
}

std::vector<pid_t> own_children() { return children_of(getpid(), getpid()); }

bool uses_scratch(pid_t process, const std::string& scratch) {
  const std::string marks[] = {fmt::format("TMPDIR={}/", scratch),
                               fmt::format("{}={}/", folder_variable, scratch)};
  return std::ranges::any_of(variables_of(process), [&marks](const std::string& variable) {
    return variable.starts_with(marks[0]) || variable.starts_with(marks[1]);
  });
}

bool has_folder(pid_t process, const std::string& folder) {
  return std::ranges::count(variables_of(process), fmt::format("{}={}", folder_variable, folder)) != 0;
}

std::vector<pid_t> processes_using_scratch(const std::string& scratch) {
  std::vector<pid_t> processes = numbered_entries("/proc");
  std::erase_if(processes, [&scratch](pid_t process) { return !uses_scratch(process, scratch); });
  return processes;
}

bool has_runnable_thread(pid_t process, pid_t except) {
  for (const pid_t thread : numbered_entries(fmt::format("/proc/{}/task", process))) {
    char state = 0;
    stat_fields(fmt::format("/proc/{}/task/{}", process, thread)) >> state;
    if (state == 'R' && thread != except) return true;
  }
  return false;
}

bool has_more_threads_or_children(pid_t process, std::size_t expected_threads) {
  const std::vector<pid_t> threads = numbered_entries(fmt::format("/proc/{}/task", process));
  bool found = threads.size() > expected_threads;
  for (const pid_t thread : threads) found = found || !children_of(process, thread).empty();
  return found;
}

}  // namespace benchrun::runner
