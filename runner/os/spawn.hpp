#pragma once

#include <sys/types.h>

#include "base/standard.hpp"

namespace benchrun::runner {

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
