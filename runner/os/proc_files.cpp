#include <linux/futex.h>
#include <sys/syscall.h>

#include "os/proc_files.hpp"

namespace benchrun::runner {
namespace {

bool has_epoll_descriptor(pid_t process) {
  return std::ranges::any_of(numbers_in(ProcPath(process, "fd")), [process](int descriptor) {
    const std::string target = target_of(process, descriptor);
    return target == "anon_inode:[eventpoll]" || target == "anon_inode:[io_uring]";
  });
}

// As signal(7) lists them. Calls on sockets belong here only with a timeout, which cannot be seen from
// outside.
bool fails_after_stop(long system_call) {
  constexpr long calls[] = {SYS_semop,   SYS_semtimedop, SYS_rt_sigtimedwait, SYS_io_getevents, SYS_accept,
                            SYS_accept4, SYS_connect,    SYS_recvfrom,        SYS_recvmsg,      SYS_recvmmsg};
  return std::find(std::begin(calls), std::end(calls), system_call) != std::end(calls);
}

constexpr std::int64_t between_looks_ns = 500'000'000;

// A timer or another process may send these, and their handler may wake a thread.
bool awaits_signals(pid_t process) {
  const std::uint64_t caught =
      std::strtoull(labelled_value(ProcPath(process, "status"), "SigCgt:").c_str(), nullptr, 16);
  const auto catches = [caught](int signal) { return (caught >> (signal - 1) & 1) != 0; };
  return catches(SIGALRM) || catches(SIGIO) || catches(SIGCHLD) || catches(SIGUSR1) || catches(SIGUSR2) ||
         caught >> (SIGRTMIN - 1) != 0;
}

bool is_in_private_memory(pid_t process, std::uint64_t address) {
  std::ifstream maps(ProcPath(process, "maps"));
  std::uint64_t start = 0, end = 0;
  char dash = 0;
  for (std::string access, rest;
       maps >> std::hex >> start >> dash >> end >> access && std::getline(maps, rest);) {
    if (start <= address && address < end) return access.ends_with('p');
  }
  return false;
}

// Holding both ends shows that the process made the pipe, so that whoever else has it is the same user's.
bool is_own_pipe(pid_t process, int descriptor) {
  const std::string pipe = target_of(process, descriptor);
  if (!pipe.starts_with("pipe:")) return false;
  std::array<bool, 2> has_end{};
  for (const pid_t own : numbers_in(ProcPath(process, "fd"))) {
    if (target_of(process, own) != pipe) continue;
    const std::string flags =
        labelled_value(fmt::format("/proc/{}/fdinfo/{}", process, own).c_str(), "flags:");
    has_end[(std::strtoul(flags.c_str(), nullptr, 8) & O_ACCMODE) == O_RDONLY ? 0 : 1] = true;
  }
  if (!has_end[0] || !has_end[1] || with_descendants(process).size() > 1) return false;
  for (const pid_t other : numbers_in("/proc")) {
    if (other == process) continue;
    for (const pid_t held : numbers_in(ProcPath(other, "fd"))) {
      if (target_of(other, held) == pipe) return false;
    }
  }
  return true;
}

bool waits_for_own_threads(pid_t process, pid_t thread) {
  std::ifstream file(ProcPath(process, thread, "syscall"));
  long call = -1;
  std::array<std::uint64_t, 4> arguments{};
  file >> call >> std::hex;
  for (std::uint64_t& argument : arguments) file >> argument;
  if (!file) return false;
  if (call == SYS_read || call == SYS_write) return is_own_pipe(process, static_cast<int>(arguments[0]));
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
  for (const pid_t thread : threads_of(process)) {
    const ProcPath status(process, thread, "status");
    if (!labelled_value(status, "State:").starts_with("\tS") || !waits_for_own_threads(process, thread))
      return {};
    sleepers += fmt::format("{}{} ", thread, labelled_value(status, "voluntary_ctxt_switches:"));
  }
  return awaits_signals(process) ? std::string() : sleepers;
}

}  // namespace

bool survives_stopping(pid_t worker) {
  int receiving = 0;
  for (const pid_t process : with_descendants(worker)) {
    if (has_epoll_descriptor(process)) return false;
    for (const pid_t thread : threads_of(process)) {
      long system_call = -1;
      if (!(std::ifstream(ProcPath(process, thread, "syscall")) >> system_call)) continue;
      const bool is_own_wait = process == worker && system_call == SYS_recvfrom && receiving++ == 0;
      if (fails_after_stop(system_call) && !is_own_wait) return false;
    }
  }
  return true;
}

bool has_runnable_thread(pid_t process, pid_t except) {
  return std::ranges::any_of(threads_of(process), [=](pid_t thread) {
    return thread != except && ProcStat(ProcPath(process, thread, "stat")).is_runnable();
  });
}

bool DeadlockWatch::is_stuck(pid_t process, std::int64_t now_ns) {
  if (now_ns < next_look_ns_) return false;
  // Most forks end before the first look.
  const bool is_first = std::exchange(next_look_ns_, now_ns + between_looks_ns) == 0;
  if (is_first) return false;
  const std::string before = std::exchange(last_seen_, sleepers_of(process));
  return !before.empty() && before == last_seen_;
}

}  // namespace benchrun::runner
