#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "os/descriptor.hpp"

namespace benchrun::runner {

// Sees to it that no process and no temporary file outlives its fork, even if the host is killed: a small
// process of its own sleeps until the host is gone, and then clears up.
class ForkCleaner {
 public:
  ForkCleaner();
  ForkCleaner(const ForkCleaner&) = delete;
  ForkCleaner& operator=(const ForkCleaner&) = delete;
  ~ForkCleaner();

  const std::string& scratch() const { return scratch_; }
  // An empty one, under a name that no fork has had.
  std::string make_folder();
  void give_back(const std::string& folder) noexcept;
  static void remove_folder(const std::string& folder);

  // A fork is the leader of its own process group.
  void watch(pid_t fork);
  // Kills what is left of the group and reaps it. Returns the leader's wait status.
  int end(pid_t fork);

 private:
  // Room for a pair in each of the most jobs that can be asked for, and to spare.
  using Groups = std::array<std::atomic<pid_t>, 1024>;

  [[noreturn]] void clear_up_after_host(int host);
  void end_orphans();
  std::string next_folder_name();

  std::string scratch_;
  std::size_t folders_made_ = 0;
  std::vector<std::string> unused_folders_;
  Groups* groups_ = nullptr;      // shared with the cleaner's process
  std::vector<pid_t> inherited_;  // children from before this program was executed: not ours to end
  Descriptor alive_;
  pid_t process_ = 0;
};

// $TMPDIR, or /tmp.
std::string temporary_directory();

}  // namespace benchrun::runner
