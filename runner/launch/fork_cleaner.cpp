#include "launch/fork_cleaner.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "os/processes.hpp"
#include "os/spawn.hpp"

namespace benchrun::runner {
namespace {

namespace fs = std::filesystem;

void make_removable(const fs::path& folder) {
  std::error_code error;
  fs::permissions(folder, fs::perms::owner_all, error);
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; fs::is_directory(entry->symlink_status(ignored)))
      make_removable(entry->path());
  }
}

bool is_like_new(const std::string& folder) {
  struct stat facts {};
  std::error_code error;
  return lstat(folder.c_str(), &facts) == 0 && facts.st_mode == (S_IFDIR | 0700) &&
         fs::is_empty(folder, error);
}

}  // namespace

std::string temporary_directory() {
  const char* chosen = std::getenv("TMPDIR");
  return fs::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
}

ForkCleaner::ForkCleaner()
    : scratch_(fs::path(temporary_directory()) / "benchrun-XXXXXX"), inherited_(own_children()) {
  // Orphans of a fork then become our children, where they can be found.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  void* memory = mmap(nullptr, sizeof(Groups), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  checked(memory == MAP_FAILED ? -1 : 0, "map memory");
  groups_ = new (memory) Groups{};

  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "make a socket");
  alive_ = Descriptor(ends[0]);
  {
    const Descriptor its_end(ends[1]);
    process_ = checked(fork(), "start a process");
    if (process_ == 0) clear_up_after_host(its_end.get());
  }
  // The cleaner makes the folder, so that there is no moment at which nobody would remove it.
  int error = ECHILD;
  iovec answer[] = {{&error, sizeof error}, {scratch_.data(), scratch_.size()}};
  TEMP_FAILURE_RETRY(readv(alive_.get(), answer, std::size(answer)));
  if (error == 0) return;
  reap(process_);
  throw InputError("cannot make a folder in " + temporary_directory() + ": " + std::strerror(error));
}

ForkCleaner::~ForkCleaner() {
  remove_folder(scratch_);
  kill(process_, SIGKILL);
  reap(process_);
  munmap(groups_, sizeof(Groups));
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

void ForkCleaner::clear_up_after_host(int host) {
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
  for (int sweep = 0; sweep < 100; ++sweep) {
    const std::vector<pid_t> left = processes_using_scratch(scratch_);
    if (left.empty()) break;
    for (const pid_t process : left) kill(process, SIGKILL);
    usleep(1000);
  }
  remove_folder(scratch_);
  _exit(0);
}

std::string ForkCleaner::next_folder_name() { return scratch_ + "/" + std::to_string(++folders_made_); }

std::string ForkCleaner::make_folder() {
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
void ForkCleaner::give_back(const std::string& folder) noexcept try {
  // Renamed first, so that no stray process finds it any more.
  std::string renamed = next_folder_name();
  if (rename(folder.c_str(), renamed.c_str()) != 0) return remove_folder(folder);
  if (!is_like_new(renamed)) return remove_folder(renamed);
  unused_folders_.push_back(std::move(renamed));
} catch (const std::bad_alloc&) {
  // It goes with the scratch folder.
  rmdir(folder.c_str());
}

void ForkCleaner::remove_folder(const std::string& folder) {
  if (rmdir(folder.c_str()) == 0) return;
  std::error_code error;
  fs::remove_all(folder, error);
  if (!error) return;
  make_removable(folder);
  fs::remove_all(folder, error);
}

void ForkCleaner::watch(pid_t fork) { *std::find(groups_->begin(), groups_->end() - 1, 0) = fork; }

int ForkCleaner::end(pid_t fork) {
  // The leader is not reaped yet, so its number cannot have passed to another process.
  kill(-fork, SIGKILL);
  kill(fork, SIGKILL);
  for (auto& group : *groups_) {
    if (group == fork) group = 0;
  }
  const int status = reap(fork);
  // While another fork lives, a stray may be its daemon.
  if (std::all_of(groups_->begin(), groups_->end(), [](pid_t group) { return group == 0; })) end_orphans();
  return status;
}

void ForkCleaner::end_orphans() {
  for (bool found = true; found;) {
    found = false;
    for (const pid_t child : own_children()) {
      if (child == process_ || std::find(inherited_.begin(), inherited_.end(), child) != inherited_.end())
        continue;
      // The orphans of inherited children come to us as well.
      if (!inherited_.empty() && !uses_scratch(child, scratch_)) continue;
      if (kill(child, SIGKILL) != 0) continue;
      reap(child);
      found = true;
    }
  }
}

}  // namespace benchrun::runner
