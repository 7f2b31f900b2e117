#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <set>

#include "os/descriptor.hpp"
#include "os/proc_files.hpp"

namespace benchrun::runner {

// Holds a fork's folder as TMPDIR does, for the sake of forks and daemons that are given another TMPDIR.
inline constexpr const char* folder_variable = "BENCHRUN_FORK_FOLDER";

// Sees to it that no process and no temporary file outlives a fork, a command or a step of a build, even if
// the host is killed: a small process of its own sleeps until the host is gone, and then clears up.
class Cleaner {
 public:
  enum class Charge {
    measured,  // the host adopts its orphans, and ends them
    tools      // SIGTERM comes first, on which compilers remove their temporary and half-written files
  };

  explicit Cleaner(Charge charge = Charge::measured);
  ~Cleaner();

  const std::string& scratch() const { return scratch_; }
  // An empty one, under a name that no fork has had.
  std::string make_folder();
  void give_back(const std::string& folder) noexcept;
  static void remove_folder(const std::string& folder);

  // For the environment of a process that has no folder. It and its descendants are known by it.
  std::pair<std::string, std::string> mark() const { return {folder_variable, scratch_ + "/"}; }
  // Ends all that have the mark or a folder, in whatever process group.
  void end_marked() const;

  // A fork is the leader of its own process group.
  void watch(pid_t fork);
  // An idle fork has no daemon and starts nothing, so no stray is spared for its sake.
  void set_idle(pid_t fork, bool is_idle);
  // Kills what is left of the group and reaps it. Returns the leader's wait status.
  int end(pid_t fork);

 private:
  // Room for a pair in each of the most jobs that can be asked for, and to spare.
  using Groups = std::array<std::atomic<pid_t>, 1024>;

  [[noreturn]] void clear_up_after_host(int host);
  bool is_stray(pid_t child) const;
  std::string next_folder_name() { return scratch_ + "/" + std::to_string(++folders_made_); }

  Charge charge_;
  std::string scratch_;
  std::size_t folders_made_ = 0;
  std::vector<std::string> unused_folders_;
  Groups* groups_ = nullptr;      // shared with the cleaner's process
  std::vector<pid_t> inherited_;  // children from before this program was executed: not ours to end
  std::set<pid_t> idle_;
  Descriptor alive_;
  pid_t process_ = 0;
};

// Whether it is the fork that has this folder, or descends from it.
bool has_folder(pid_t process, const std::string& folder);

// A daemon is no longer its fork's child, but ours.
bool has_daemon(pid_t fork, const std::string& folder);

// For a process that adopts orphans, so that whatever is left descends from its children: the host, or the
// starter, for whose sake this needs only libc. Returns how many it has ended.
template <class IsStray, class Reap>
int end_orphans(IsStray is_stray, Reap reap) {
  int ended = 0;
  for (int before = -1; ended != before;) {
    before = ended;
    for_each_child(getpid(), getpid(), [&](pid_t child) {
      if (!is_stray(child)) return;
      // All of its own group at once, or processes that keep forking could stay ahead.
      kill(-child, SIGKILL);
      if (kill(child, SIGKILL) != 0) return;
      reap(child);
      ++ended;
    });
  }
  return ended;
}

// $TMPDIR, or /tmp.
std::string temporary_directory();

}  // namespace benchrun::runner
