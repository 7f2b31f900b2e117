#include "os/deadlock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <utility>

#include "os/processes.hpp"

namespace benchrun::runner {
namespace {

constexpr std::int64_t between_looks_ns = 500'000'000;

// From a file of "name: value" lines.
std::string field_of(const std::string& path, std::string_view name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(name)) return line.substr(name.size());
  }
  return {};
}

// A timer or another process may send these, and their handler may wake a thread.
bool awaits_signals(pid_t process) {
  const std::uint64_t caught =
      std::strtoull(field_of(fmt::format("/proc/{}/status", process), "SigCgt:").c_str(), nullptr, 16);
  const auto catches = [caught](int signal) { return (caught >> (signal - 1) & 1) != 0; };
  return catches(SIGALRM) || catches(SIGIO) || catches(SIGCHLD) || catches(SIGUSR1) || catches(SIGUSR2) ||
         caught >> (SIGRTMIN - 1) != 0;
}

bool is_in_private_memory(pid_t process, std::uint64_t address) {
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  std::uint64_t start = 0, end = 0;
  char dash = 0;
  for (std::string access, rest;
       maps >> std::hex >> start >> dash >> end >> access && std::getline(maps, rest);) {
    if (start <= address && address < end) return access.ends_with('p');
  }
  return false;
}

std::string target_of(pid_t process, std::uint64_t descriptor) {
  std::error_code ignored;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", process, descriptor), ignored).string();
}

// Holding both ends shows that the process made the pipe, so that whoever else has it is the same user's.
bool is_own_pipe(pid_t process, std::uint64_t descriptor) {
  const std::string pipe = target_of(process, descriptor);
  if (!pipe.starts_with("pipe:")) return false;
  std::array<bool, 2> has_end{};
  for (const pid_t own : numbered_entries(fmt::format("/proc/{}/fd", process))) {
    if (target_of(process, own) != pipe) continue;
    const std::string flags = field_of(fmt::format("/proc/{}/fdinfo/{}", process, own), "flags:");
    has_end[(std::strtoul(flags.c_str(), nullptr, 8) & O_ACCMODE) == O_RDONLY ? 0 : 1] = true;
  }
  if (!has_end[0] || !has_end[1] || with_descendants(process).size() > 1) return false;
  for (const pid_t other : numbered_entries("/proc")) {
    if (other == process) continue;
    for (const pid_t held : numbered_entries(fmt::format("/proc/{}/fd", other))) {
      if (target_of(other, held) == pipe) return false;
    }
  }
  return true;
}

bool waits_for_own_threads(pid_t process, const std::string& thread_folder) {
  std::ifstream file(thread_folder + "/syscall");
  long call = -1;
  std::array<std::uint64_t, 4> arguments{};
  file >> call >> std::hex;
  for (std::uint64_t& argument : arguments) file >> argument;
  if (!file) return false;
  if (call == SYS_read || call == SYS_write) return is_own_pipe(process, arguments[0]);
  if (call != SYS_futex) return false;

  const auto [address, operation, value, time_limit] = arguments;
  const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
  const bool waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI;
  return waits && time_limit == 0 &&
         ((operation & FUTEX_PRIVATE_FLAG) != 0 || is_in_private_memory(process, address));
}

// Empty if a thread may yet wake up. Otherwise it changes whenever one has run.
std::string sleepers_of(pid_t process) {
  std::string sleepers;
  for (const pid_t thread : numbered_entries(fmt::format("/proc/{}/task", process))) {
    const std::string folder = fmt::format("/proc/{}/task/{}", process, thread);
    const std::string status = folder + "/status";
    if (!field_of(status, "State:").starts_with("\tS") || !waits_for_own_threads(process, folder)) return {};
    sleepers += fmt::format("{}{} ", thread, field_of(status, "voluntary_ctxt_switches:"));
  }
  return awaits_signals(process) ? std::string() : sleepers;
}

}  // namespace

bool DeadlockWatch::is_stuck(pid_t process, std::int64_t now_ns) {
  if (now_ns < next_look_ns_) return false;
  // Most forks end before the first look.
  const bool is_first = std::exchange(next_look_ns_, now_ns + between_looks_ns) == 0;
  if (is_first) return false;
  const std::string before = std::exchange(last_seen_, sleepers_of(process));
  return !before.empty() && before == last_seen_;
}

}  // namespace benchrun::runner
