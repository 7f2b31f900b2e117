#include "os/helper_cleaner.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <set>
#include <vector>

#include "os/processes.hpp"
#include "os/spawn.hpp"

namespace benchrun::runner {

HelperCleaner::HelperCleaner()
    : mark_(fmt::format("helper-{}-{}", getpid(),
                        std::chrono::system_clock::now().time_since_epoch().count())) {
  Pipe pipe;
  alive_ = std::move(pipe.writing);
  process_ = checked(fork(), "start a process");
  if (process_ == 0) {
    alive_ = {};
    clear_up(pipe.reading.get());
  }
  // Here too, so that it has left our group before the helper starts.
  setpgid(process_, process_);
}

HelperCleaner::~HelperCleaner() {
  alive_ = {};
  reap(process_);
}

std::pair<std::string, std::string> HelperCleaner::variable() const { return {folder_variable, mark_ + "/"}; }

void HelperCleaner::dismiss() const { kill(process_, SIGKILL); }

void HelperCleaner::clear_up(int host) const {
  // Out of reach of whatever kills the host by its group or its name, and not holding its pipes open.
  setpgid(0, 0);
  prctl(PR_SET_NAME, "cleaner");
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) close(standard);
  for (char byte = 0; read(host, &byte, 1) < 0 && errno == EINTR;) {
  }

  // SIGTERM first, on which compilers remove their temporary and half-written files.
  constexpr int patient_sweeps = 100;
  std::set<pid_t> asked;
  for (int sweep = 0; sweep < 2 * patient_sweeps; ++sweep) {
    const std::vector<pid_t> left = processes_using_scratch(mark_);
    // A process shows no environment while it is in exec, so one look is not enough.
    if (left.empty() && sweep > 2) break;
    for (const pid_t process : left) {
      if (sweep >= patient_sweeps || asked.insert(process).second)
        kill(process, sweep < patient_sweeps ? SIGTERM : SIGKILL);
    }
    usleep(10'000);
  }
  _exit(0);
}

}  // namespace benchrun::runner
