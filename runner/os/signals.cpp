#include "os/processes.hpp"

#include <sys/eventfd.h>
#include <sys/time.h>

#include "os/descriptor.hpp"

namespace benchrun::runner {
namespace {

int watches = 0;  // they may be nested
std::atomic<int> received = 0;
int wake_up = -1;
std::map<int, struct sigaction> earlier_actions;  // by signal

// A write to a pipe that nobody reads would otherwise keep the host from ever stopping.
void interrupt_waits_from_now_on() {
  struct sigaction action {};
  action.sa_handler = [](int) {};
  sigaction(SIGALRM, &action, nullptr);
  constexpr itimerval ticks{.it_interval = {.tv_usec = 250'000}, .it_value = {.tv_sec = 1}};
  setitimer(ITIMER_REAL, &ticks, nullptr);
}

void note_signal(int signal) {
  const int interrupted_errno = errno;
  if (received == 0) {
    received = signal;
    interrupt_waits_from_now_on();
  }
  eventfd_write(wake_up, 1);
  errno = interrupted_errno;
}

}  // namespace

InterruptWatch::InterruptWatch() {
  if (watches++ > 0) return;
  wake_up = checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "watch for signals");
  struct sigaction action {};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    sigaction(signal, nullptr, &earlier_actions[signal]);
    const bool under_nohup = signal == SIGHUP && earlier_actions[signal].sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
}

InterruptWatch::~InterruptWatch() {
  // After one signal, a second must not cut short the saving of results.
  if (received != 0 || --watches > 0) return;
  for (const auto& [signal, action] : earlier_actions) sigaction(signal, &action, nullptr);
  close(std::exchange(wake_up, -1));
}

int InterruptWatch::descriptor() { return wake_up; }

bool InterruptWatch::is_interrupted() { return received != 0; }

void InterruptWatch::throw_if_interrupted() {
  if (received != 0) throw Interrupted{received};
}

void prepare_host_process() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If this was left ignored, the kernel would discard how each fork ended.
  std::signal(SIGCHLD, SIG_DFL);
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) {
    // Read-only, so that writing a table to a closed standard output still fails.
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

std::string describe_signal(int signal) {
#define BENCHRUN_NAMED(name) std::pair(name, #name)
  constexpr std::array names{BENCHRUN_NAMED(SIGHUP),  BENCHRUN_NAMED(SIGINT),  BENCHRUN_NAMED(SIGQUIT),
                             BENCHRUN_NAMED(SIGILL),  BENCHRUN_NAMED(SIGTRAP), BENCHRUN_NAMED(SIGABRT),
                             BENCHRUN_NAMED(SIGBUS),  BENCHRUN_NAMED(SIGFPE),  BENCHRUN_NAMED(SIGKILL),
                             BENCHRUN_NAMED(SIGUSR1), BENCHRUN_NAMED(SIGSEGV), BENCHRUN_NAMED(SIGUSR2),
                             BENCHRUN_NAMED(SIGPIPE), BENCHRUN_NAMED(SIGALRM), BENCHRUN_NAMED(SIGTERM),
                             BENCHRUN_NAMED(SIGXCPU), BENCHRUN_NAMED(SIGXFSZ), BENCHRUN_NAMED(SIGVTALRM),
                             BENCHRUN_NAMED(SIGPROF), BENCHRUN_NAMED(SIGIO),   BENCHRUN_NAMED(SIGSYS)};
#undef BENCHRUN_NAMED
  std::string name = "signal " + std::to_string(signal);
  for (const auto& [number, text] : names) name = number == signal ? text : name;
  return name + " (" + strsignal(signal) + ")";
}

}  // namespace benchrun::runner
