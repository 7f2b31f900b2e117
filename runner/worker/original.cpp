#include "worker/original.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <optional>

#include "os/affinity.hpp"
#include "os/blocked_signals.hpp"
#include "os/descriptor.hpp"
#include "worker/copy_obstacles.hpp"

namespace benchrun::runner {
namespace {

// Like fork(), but the new process leads a group and is the host's child, as every fork is: the process in
// between ends at once, and the host adopts orphans.
pid_t fork_for_host() {
  const pid_t host = getppid();
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "make a socket");
  Descriptor original_end(ends[0]);
  Descriptor copy_end(ends[1]);

  const pid_t between = checked(fork(), "start a process");
  if (between != 0) {
    copy_end = {};
    pid_t copy = -ECHILD;
    recv(original_end.get(), &copy, sizeof copy, MSG_WAITALL);
    waitpid(between, nullptr, 0);
    errno = -copy;
    return checked(copy, "start a process");
  }

  original_end = {};
  pid_t copy = fork();
  if (copy != 0) {
    if (copy < 0) copy = -errno;
    if (copy > 0) setpgid(copy, copy);
    send(copy_end.get(), &copy, sizeof copy, MSG_NOSIGNAL);
    _exit(0);
  }
  // The original closes its end once this process has been adopted.
  recv(copy_end.get(), &copy, sizeof copy, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != host) _exit(1);
  return 0;
}

}  // namespace

void serve_as_original(SocketLink& link) {
  // Or each copy would print it again.
  std::fflush(nullptr);
  std::optional<ReadyPages> pages;
  CopyReport report;
  try {
    const std::vector<Mapping> mappings = own_mappings();
    // In a comparison, the other side has an original and a copy too.
    report.obstacle = obstacle_to_copying(mappings, link.first_files(), link.status_page(),
                                          link.request().directed ? 3 : 1);
    if (report.obstacle.empty()) pages.emplace(mappings);
  } catch (const std::exception& error) {
    report.obstacle = error.what();
  }
  link.send(report);

  // The user's handlers must neither run here nor hear of these children.
  const BlockedSignals blocked = BlockedSignals::all();
  while (const CopyOrder order = link.await_copy_order()) {
    try {
      report = {.copy = fork_for_host()};
    } catch (const std::exception& error) {
      report = {.obstacle = error.what()};
    }
    if (report.copy == 0 && report.obstacle.empty()) {
      link.change_to((*order)[0], (*order)[1]);
      confine_thread(link.request().cpus);
      return pages->restore();
    }
    for (const int descriptor : *order) close(descriptor);
    link.send(report);
  }
}

}  // namespace benchrun::runner
