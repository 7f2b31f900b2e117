#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace benchrun::runner {

struct SpawnRequest {
  std::vector<std::string> command;  // the program's path, then its arguments
  std::vector<std::string> environment;
  int input = 0;   // becomes standard input
  int output = 2;  // becomes standard output and error
  std::vector<int> inherited;
  bool takes_terminal = false;
  bool fixed_addresses = false;  // without address randomisation, where that is allowed
};

// Starts a process as the leader of a new group, to be killed if this thread dies. The caller reaps it.
// Throws InputError.
pid_t spawn(const SpawnRequest& request);

// Stops the group that a child leads. On return, that child runs no more code until it is continued.
void stop_group(pid_t leader);

// A program's path, found as a shell would. Throws InputError.
std::string find_program(const std::string& name);

// Makes `group` the foreground of the terminal on standard input. Safe to call between vfork and exec.
void give_terminal_to(pid_t group);

}  // namespace benchrun::runner
