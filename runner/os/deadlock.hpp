#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

namespace benchrun::runner {

// Finds out whether all threads of a process sleep where only one of them could wake another: on a lock, a
// condition, a semaphore, or a pipe that no other process has. A wait with a time limit never counts.
class DeadlockWatch {
 public:
  // Looks at most twice a second, and answers true when two looks in a row found that nothing had moved.
  bool is_stuck(pid_t process, std::int64_t now_ns);

 private:
  std::int64_t next_look_ns_ = 0;
  std::string last_seen_;
};

}  // namespace benchrun::runner
