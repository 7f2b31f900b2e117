#include <sys/prctl.h>

#include "os/affinity.hpp"
#include "os/processes.hpp"
#include "worker/host_link.hpp"
#include "worker/own_pages.hpp"

namespace benchrun::runner {
namespace {

bool has_other_threads() {
  // A thread that has just been joined stays listed for a moment.
  for (int look = 0; look < 50; ++look) {
    if (numbers_in("/proc/self/task").size() <= 1) return false;
    usleep(1000);
  }
  return true;
}

bool has_children() {
  siginfo_t child{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

bool has_timer() {
  bool found = false;
  for_each_line("/proc/self/timers", [&found](const char*) { found = true; });
  for (const auto kind : {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF}) {
    itimerval timer{};
    found = found || (getitimer(kind, &timer) == 0 && timerisset(&timer.it_value));
  }
  return found;
}

// Null unless this is a copy that shares pages. Never freed.
const ReadyPages* shared_pages = nullptr;

// One that a copy can open again, for a position of its own. Most of /proc would still speak of the original.
bool is_input_file(int descriptor) {
  struct stat file {};
  return fstat(descriptor, &file) == 0 && (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)) &&
         (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY &&
         !target_of(getpid(), descriptor).starts_with("/proc/");
}

void reopen(int descriptor) {
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  const Descriptor own(checked(open(path.c_str(), fcntl(descriptor, F_GETFL) & ~O_NOFOLLOW),
                               "open a file of the original again"));
  lseek(own.get(), lseek(descriptor, 0, SEEK_CUR), SEEK_SET);
  dup3(own.get(), descriptor, (fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
}

std::string obstacle_in_file(int descriptor) {
  if (is_input_file(descriptor)) return {};
  const std::string name = target_of(getpid(), descriptor);
  for (const char* stateless : {"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}) {
    if (name == stateless) return {};
  }
  if (name.starts_with("socket:")) return "it has an open socket, which copies would share";
  if (name.starts_with("pipe:")) return "it has an open pipe, which copies would share";
  return "it has an open file, which copies would share: " + name;
}

std::string obstacle_in_memory(const std::vector<Mapping>& mappings, const void* status_page,
                               std::size_t more_processes) {
  std::size_t own_bytes = 0;
  for (const Mapping& mapping : mappings) {
    const std::string name = mapping.name.empty() ? "" : ": " + mapping.name;
    if (mapping.is_shared && mapping.is_writable &&
        mapping.start != reinterpret_cast<std::uintptr_t>(status_page))
      return "it has a shared mapping, where copies would see each other's writes" + name;
    if (!mapping.is_inherited && !mapping.name.starts_with("[v"))
      return "it has reserved huge pages, or memory marked MADV_DONTFORK" + name;
    own_bytes += mapping.anonymous_bytes;
  }
  const std::string available_kib = labelled_value("/proc/meminfo", "MemAvailable:");
  if (available_kib.empty() || own_bytes * more_processes <= 1024 * std::stoull(available_kib)) return {};
  return "there is too little free memory for copies of its " + std::to_string(own_bytes >> 20) + " MiB";
}

// Why this process cannot be copied, for state that fork() would lose or that all copies would share; empty
// if it can. The user's code has opened `files`. `more_processes` of its size will be alive at once.
std::string obstacle_to_copying(const std::vector<Mapping>& mappings, const std::vector<OpenFile>& files,
                                const void* status_page, std::size_t more_processes) {
  if (has_other_threads()) return "it has started threads, which a copy would lack";
  if (has_children()) return "it has a child process, which copies would share";
  if (has_timer()) return "it has set a timer, which a copy would lack";
  for (const OpenFile& file : files) {
    if (std::string obstacle = obstacle_in_file(std::get<0>(file)); !obstacle.empty()) return obstacle;
  }
  return obstacle_in_memory(mappings, status_page, more_processes);
}

// Like fork(), but the new process leads a group and is the host's child, as every fork is: the process in
// between ends at once, and the host adopts orphans.
pid_t fork_for_host(pid_t host) {
  auto [original_end, copy_end] = SocketPair();

  const pid_t between = checked(fork(), "start a process");
  if (between != 0) {
    copy_end = {};
    pid_t copy = -ECHILD;
    recv(original_end.get(), &copy, sizeof copy, MSG_WAITALL);
    waitpid(between, nullptr, 0);
    errno = -copy;
    return checked(copy, "start a process");
  }

  original_end = {};
  pid_t copy = fork();
  if (copy != 0) {
    if (copy < 0) copy = -errno;
    if (copy > 0) setpgid(copy, copy);
    send(copy_end.get(), &copy, sizeof copy, MSG_NOSIGNAL);
    _exit(0);
  }
  // The original closes its end once this process has been adopted.
  recv(copy_end.get(), &copy, sizeof copy, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != host) _exit(1);
  return 0;
}

}  // namespace

std::vector<OpenFile> open_files() {
  std::vector<OpenFile> files;
  for (const int number : numbers_in("/proc/self/fd")) {
    // The folder's own descriptor is closed by now.
    if (struct stat file{}; number > STDERR_FILENO && fstat(number, &file) == 0)
      files.emplace_back(number, file.st_dev, file.st_ino);
  }
  return files;
}

void SocketLink::offer_for_copying() {
  if (!std::exchange(request_.is_original, false)) return;
  // Or each copy would print it again.
  std::fflush(nullptr);
  std::vector<OpenFile> files = open_files();
  std::erase_if(files, [this](const OpenFile& file) { return std::ranges::count(first_files_, file) != 0; });
  std::unique_ptr<ReadyPages> pages;
  CopyReport report;
  try {
    const std::vector<Mapping> mappings = own_mappings();
    // In a comparison, the other side has an original and a copy too.
    report.obstacle = obstacle_to_copying(mappings, files, status_, request_.directed ? 3 : 1);
    if (report.obstacle.empty()) pages = std::make_unique<ReadyPages>(mappings);
  } catch (const std::exception& error) {
    report.obstacle = error.what();
  }
  send(report);

  // The user's handlers must neither run here nor hear of these children.
  const BlockedSignals blocked = BlockedSignals::all();
  while (const CopyOrder order = receive_copy_order(socket_)) {
    try {
      report = {.copy = fork_for_host(status_->host)};
    } catch (const std::exception& error) {
      report = {.obstacle = error.what()};
    }
    if (report.copy == 0 && report.obstacle.empty()) {
      change_to(*order);
      confine_thread(request_.cpus);
      for (const auto& [descriptor, device, inode] : files) {
        if (is_input_file(descriptor)) reopen(descriptor);
      }
      const bool shares = request_.shares_pages && !request_.is_original;
      pages->restore(shares);
      if (shares) shared_pages = pages.release();
      return;
    }
    for (const int descriptor : *order) close(descriptor);
    send(report);
  }
}

std::uint64_t pages_copied_so_far() { return shared_pages != nullptr ? shared_pages->count_copied() : 0; }

}  // namespace benchrun::runner
