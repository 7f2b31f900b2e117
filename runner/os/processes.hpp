#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

// Thrown from a wait when a signal has asked the host to stop.
struct Interrupted {
  int signal;
};

// While one exists, Ctrl-C and its kin are noted instead of ending the process. From a second after the first
// of them, SIGALRM keeps making system calls that wait fail with EINTR.
class InterruptWatch {
 public:
  InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch();

  // Readable once a signal has come.
  static int descriptor();
  static bool is_interrupted();
  static void throw_if_interrupted();
};

// Makes failed writes errors instead of deaths, and fills closed standard descriptors.
void prepare_host_process();

// "SIGSEGV (Segmentation fault)"
std::string describe_signal(int signal);

// Blocks signals on this thread while it exists. Safe to use between vfork and exec.
class BlockedSignals {
 public:
  explicit BlockedSignals(std::initializer_list<int> signals) {
    sigemptyset(&set_);
    for (const int signal : signals) sigaddset(&set_, signal);
    pthread_sigmask(SIG_BLOCK, &set_, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  static BlockedSignals all() { return {}; }

  const sigset_t& set() const { return set_; }

 private:
  BlockedSignals() {
    sigfillset(&set_);
    pthread_sigmask(SIG_BLOCK, &set_, &before_);
  }

  sigset_t set_;
  sigset_t before_;
};

struct SpawnRequest {
  std::vector<std::string> command;  // the program's path, then its arguments
  std::vector<std::string> environment;
  std::string folder;  // to start in; empty for this one
  int input = 0;       // these three become the standard streams
  int output = 2;
  int errors = 2;
  std::vector<int> inherited;
  bool takes_terminal = false;
  bool fixed_addresses = false;  // without address randomisation, where that is allowed
};

// Starts a process as the leader of a new group, to be killed if this thread dies. The caller reaps it.
// Throws InputError.
pid_t spawn(const SpawnRequest& request);

// Leaves the child unreaped.
bool has_exited(pid_t child);

// Waits for a child, and returns its wait status.
int reap(pid_t process);

// This process's environment as NAME=VALUE, with these variables set; of two with one name the later wins.
std::vector<std::string> environment_with(const std::vector<std::pair<std::string, std::string>>& variables);

// Stops the group that a child leads. On return, that child runs no more code until it is continued.
void stop_group(pid_t leader);

// A program's path, found as a shell would. Throws InputError.
std::string find_program(const std::string& name);

// Makes `group` the foreground of the terminal on standard input. Safe to call between vfork and exec.
void give_terminal_to(pid_t group);

// Runs another program, such as objdump or a linker, to its end.

struct HelperRequest {
  std::vector<std::string> command;                            // the first word is looked for in PATH
  std::string folder;                                          // to run in; empty for this one
  std::vector<std::pair<std::string, std::string>> variables;  // added to this process's environment
  bool joins_errors = false;                                   // standard error goes into `output` too
  bool stops_on_signal = true;  // false for work that belongs to saving results after a signal
  bool may_clean_up = false;    // when stopped, it and all it started get SIGTERM before SIGKILL
  std::function<void(std::string_view)> on_output;  // sees `output` as it comes
};

struct HelperOutcome {
  int status = 0;  // 128 + n after signal n
  std::string output;
  std::string errors;
};

// Throws InputError if it cannot be started, and Interrupted, after ending it and its children.
HelperOutcome run_helper(const HelperRequest& request);

// Of the environment; empty if it is not set.
std::string variable(const char* name);

}  // namespace benchrun::runner
