#pragma once

#include <sys/prctl.h>
#include <sys/uio.h>

#include <new>

#include "os/descriptor.hpp"
#include "os/proc_files.hpp"
#include "os/processes.hpp"

namespace benchrun::runner {

// Holds a fork's folder as TMPDIR does, for the sake of forks and daemons that are given another TMPDIR.
inline constexpr const char* folder_variable = "BENCHRUN_FORK_FOLDER";

// $TMPDIR, or /tmp.
inline std::string temporary_directory() {
  const char* chosen = std::getenv("TMPDIR");
  return fs::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
}

inline void make_removable(const fs::path& folder) {
  std::error_code error;
  fs::permissions(folder, fs::perms::owner_all, error);
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; fs::is_directory(entry->symlink_status(ignored)))
      make_removable(entry->path());
  }
}

inline bool is_like_new(const std::string& folder) {
  struct stat facts {};
  std::error_code error;
  return lstat(folder.c_str(), &facts) == 0 && facts.st_mode == (S_IFDIR | 0700) &&
         fs::is_empty(folder, error);
}

// An exec hides the environment for a moment, and cuts short a reading that has begun.
inline bool exec_spoiled_reading(pid_t process, std::size_t bytes_read) {
  const ProcStat stat(ProcPath(process, "stat"));
  const bool is_loading = stat.number(23) != 0 && stat.number(26) == 0;  // it has memory, but no code yet
  return bytes_read < stat.number(51) - stat.number(50) || (is_loading && bytes_read == 0);
}

inline std::vector<std::string> variables_of(pid_t process) {
  constexpr int most_readings = 200;
  for (int reading = 1;; ++reading) {
    std::ifstream environment(ProcPath(process, "environ"));
    if (!environment) return {};
    std::vector<std::string> variables;
    std::size_t bytes = 0;
    for (std::string variable; std::getline(environment, variable, '\0'); bytes += variable.size() + 1)
      variables.push_back(variable);
    if (reading == most_readings || !exec_spoiled_reading(process, bytes)) return variables;
    usleep(1000);
  }
}

inline std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  for_each_child(getpid(), getpid(), [&children](pid_t child) { children.push_back(child); });
  return children;
}

// Whether a process's folder lies in `scratch`, as it does only in this host's forks and their descendants.
inline bool uses_scratch(pid_t process, const std::string& scratch) {
  const std::string marks[] = {fmt::format("TMPDIR={}/", scratch),
                               fmt::format("{}={}/", folder_variable, scratch)};
  return std::ranges::any_of(variables_of(process), [&marks](const std::string& variable) {
    return variable.starts_with(marks[0]) || variable.starts_with(marks[1]);
  });
}

// Whether it is the fork that has this folder, or descends from it.
inline bool has_folder(pid_t process, const std::string& folder) {
  return std::ranges::count(variables_of(process), fmt::format("{}={}", folder_variable, folder)) != 0;
}

// A daemon is no longer its fork's child, but ours.
inline bool has_daemon(pid_t fork, const std::string& folder) {
  return std::ranges::any_of(own_children(),
                             [&](pid_t child) { return child != fork && has_folder(child, folder); });
}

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

// Sees to it that no process and no temporary file outlives a fork, a command or a step of a build, even if
// the host is killed: a small process of its own sleeps until the host is gone, and then clears up.
class Cleaner {
 public:
  enum class Charge {
    measured,  // the host adopts its orphans, and ends them
    tools      // SIGTERM comes first, on which compilers remove their temporary and half-written files
  };

  explicit Cleaner(Charge charge = Charge::measured)
      : charge_(charge),
        scratch_(fs::path(temporary_directory()) / "benchrun-XXXXXX"),
        inherited_(own_children()) {
    // Orphans of a fork then become our children, where they can be found.
    if (charge_ == Charge::measured) prctl(PR_SET_CHILD_SUBREAPER, 1);
    void* memory = mmap(nullptr, sizeof(Groups), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    checked(memory == MAP_FAILED ? -1 : 0, "map memory");
    groups_ = new (memory) Groups{};

    SocketPair link(SOCK_SEQPACKET);
    alive_ = std::move(link.ours);
    process_ = checked(fork(), "start a process");
    if (process_ == 0) clear_up_after_host(link.theirs.get());
    link.theirs = {};
    // The cleaner makes the folder, so that there is no moment at which nobody would remove it.
    int error = ECHILD;
    iovec answer[] = {{&error, sizeof error}, {scratch_.data(), scratch_.size()}};
    TEMP_FAILURE_RETRY(readv(alive_.get(), answer, std::size(answer)));
    if (error == 0) return;
    reap(process_);
    throw InputError("cannot make a folder in " + temporary_directory() + ": " + std::strerror(error));
  }

  ~Cleaner() {
    remove_folder(scratch_);
    kill(process_, SIGKILL);
    reap(process_);
    munmap(groups_, sizeof(Groups));
    if (charge_ == Charge::measured) prctl(PR_SET_CHILD_SUBREAPER, 0);
  }

  const std::string& scratch() const { return scratch_; }

  // An empty one, under a name that no fork has had.
  std::string make_folder() {
    if (!unused_folders_.empty()) {
      std::string folder = std::move(unused_folders_.back());
      unused_folders_.pop_back();
      return folder;
    }
    std::string folder = next_folder_name();
    checked(mkdir(folder.c_str(), 0700), ("make a folder in " + scratch_).c_str());
    return folder;
  }

  // On a disk, making and removing a folder costs a tenth of a short fork, and may wait for the journal.
  void give_back(const std::string& folder) noexcept try {
    // Renamed first, so that no stray process finds it any more.
    std::string renamed = next_folder_name();
    if (rename(folder.c_str(), renamed.c_str()) != 0) return remove_folder(folder);
    if (!is_like_new(renamed)) return remove_folder(renamed);
    unused_folders_.push_back(std::move(renamed));
  } catch (const std::bad_alloc&) {
    // It goes with the scratch folder.
    rmdir(folder.c_str());
  }

  static void remove_folder(const std::string& folder) {
    if (rmdir(folder.c_str()) == 0) return;
    std::error_code error;
    fs::remove_all(folder, error);
    if (!error) return;
    make_removable(folder);
    fs::remove_all(folder, error);
  }

  // For the environment of a process that has no folder. It and its descendants are known by it.
  std::pair<std::string, std::string> mark() const { return {folder_variable, scratch_ + "/"}; }

  // Ends all that have the mark or a folder, in whatever process group.
  void end_marked() const {
    const int patient_sweeps = charge_ == Charge::tools ? 100 : 0;
    std::set<pid_t> asked;
    for (int sweep = 0; sweep < patient_sweeps + 100; ++sweep) {
      std::vector<pid_t> left = numbers_in("/proc");
      std::erase_if(left, [this](pid_t process) { return !uses_scratch(process, scratch_); });
      // A process shows no environment while it is in exec, so one look is not enough.
      if (left.empty() && sweep > 2) break;
      const bool is_patient = sweep < patient_sweeps;
      for (const pid_t process : left) {
        if (!is_patient || asked.insert(process).second) kill(process, is_patient ? SIGTERM : SIGKILL);
      }
      usleep(is_patient ? 10'000 : 1000);
    }
  }

  // A fork is the leader of its own process group.
  void watch(pid_t fork) { *std::find(groups_->begin(), groups_->end() - 1, 0) = fork; }

  // An idle fork has no daemon and starts nothing, so no stray is spared for its sake.
  void set_idle(pid_t fork, bool is_idle) {
    idle_.erase(fork);
    if (is_idle) idle_.insert(fork);
  }

  // Kills what is left of the group and reaps it. Returns the leader's wait status.
  int end(pid_t fork) {
    idle_.erase(fork);
    // The leader is not reaped yet, so its number cannot have passed to another process.
    kill(-fork, SIGKILL);
    kill(fork, SIGKILL);
    for (auto& group : *groups_) {
      if (group == fork) group = 0;
    }
    const int status = reap(fork);
    // While another fork lives, a stray may be its daemon.
    if (std::all_of(groups_->begin(), groups_->end(),
                    [this](pid_t group) { return group == 0 || idle_.contains(group); }))
      end_orphans([this](pid_t child) { return is_stray(child); }, reap);
    return status;
  }

 private:
  // Room for a pair in each of the most jobs that can be asked for, and to spare.
  using Groups = std::array<std::atomic<pid_t>, 1024>;

  [[noreturn]] void clear_up_after_host(int host) {
    // Out of reach of whatever kills the host by its group or its name, and not holding its pipes open.
    setsid();
    prctl(PR_SET_NAME, "cleaner");
    alive_ = {};
    for (int standard = 0; standard <= STDERR_FILENO; ++standard) close(standard);

    int error = mkdtemp(scratch_.data()) != nullptr ? 0 : errno;
    const iovec answer[] = {{&error, sizeof error}, {scratch_.data(), scratch_.size()}};
    std::signal(SIGPIPE, SIG_IGN);
    const bool host_lives = writev(host, answer, std::size(answer)) > 0;
    if (error != 0) _exit(1);
    for (char byte = 0; host_lives && read(host, &byte, 1) < 0 && errno == EINTR;) {
    }

    for (const auto& group : *groups_) {
      if (group > 0) kill(-group, SIGKILL);
    }
    end_marked();
    remove_folder(scratch_);
    _exit(0);
  }

  bool is_stray(pid_t child) const {
    if (child == process_ || idle_.contains(child) || std::ranges::count(inherited_, child) != 0)
      return false;
    // The orphans of inherited children come to us as well.
    return inherited_.empty() || uses_scratch(child, scratch_);
  }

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

}  // namespace benchrun::runner
