#include "profilers/counting/background.hpp"

#include <dirent.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

namespace benchrun::runner {
namespace {

struct OwnThreads {
  std::mutex mutex;
  std::vector<pthread_t> all;
};

// Never destroyed: after a failure, threads still run while the process exits.
OwnThreads& own() {
  static auto* const threads = new OwnThreads;
  return *threads;
}

// Linux makes the id of a CPU clock from that of its thread or process.
constexpr int clock_shift = 3;
constexpr clockid_t process_clock_kind = 2;
constexpr clockid_t thread_clock_kind = 6;

clockid_t cpu_clock_of_process(pid_t process) { return ~process * (1 << clock_shift) + process_clock_kind; }

pid_t id_of(pthread_t thread) {
  clockid_t clock = 0;
  pthread_getcpuclockid(thread, &clock);
  return ~(clock >> clock_shift);
}

// Past any preloaded clock, since these are subtracted from each other.
double read_ns(clockid_t clock) {
  timespec time{};
  syscall(SYS_clock_gettime, clock, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

std::string read_text(const std::string& path) {
  std::string text;
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return text;
  char bytes[2048];
  while (const std::size_t count = std::fread(bytes, 1, sizeof bytes, file)) text.append(bytes, count);
  std::fclose(file);
  return text;
}

std::string folder_of(pid_t process) { return "/proc/" + std::to_string(process); }
std::string folder_of(pid_t process, pid_t thread) {
  return folder_of(process) + "/task/" + std::to_string(thread);
}

std::vector<pid_t> threads_of(pid_t process) {
  std::vector<pid_t> threads;
  DIR* folder = opendir((folder_of(process) + "/task").c_str());
  if (folder == nullptr) return threads;
  while (const dirent* entry = readdir(folder)) {
    if (const pid_t thread = std::atoi(entry->d_name); thread > 0) threads.push_back(thread);
  }
  closedir(folder);
  return threads;
}

std::vector<pid_t> live_descendants() {
  siginfo_t child{};
  if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0) return {};
  std::vector<pid_t> found{getpid()};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const pid_t thread : threads_of(found[i])) {
      std::string list = read_text(folder_of(found[i], thread) + "/children");
      char* rest = list.data();
      while (const long process = std::strtol(rest, &rest, 10)) found.push_back(static_cast<pid_t>(process));
    }
  }
  found.erase(found.begin());
  return found;
}

BackgroundUse usage_of(int who) {
  rusage usage{};
  getrusage(who, &usage);
  const auto microseconds = [](timeval time) { return 1e6 * time.tv_sec + time.tv_usec; };
  return {.minor_faults = static_cast<double>(usage.ru_minflt),
          .major_faults = static_cast<double>(usage.ru_majflt),
          .waits = static_cast<double>(usage.ru_nvcsw),
          .preemptions = static_cast<double>(usage.ru_nivcsw),
          .user_us = microseconds(usage.ru_utime),
          .system_us = microseconds(usage.ru_stime)};
}

// The file "stat" of a thread or a process: its own figures, and those of the children that it has reaped.
std::pair<BackgroundUse, BackgroundUse> read_stat(const std::string& folder) {
  const std::string text = read_text(folder + "/stat");
  BackgroundUse itself;
  BackgroundUse reaped;
  std::sscanf(text.c_str() + (text.rfind(')') + 1),
              " %*c %*s %*s %*s %*s %*s %*s %lf %lf %lf %lf %lf %lf %lf %lf", &itself.minor_faults,
              &reaped.minor_faults, &itself.major_faults, &reaped.major_faults, &itself.user_us,
              &itself.system_us, &reaped.user_us, &reaped.system_us);
  const double tick_us = 1e6 / static_cast<double>(sysconf(_SC_CLK_TCK));
  for (double* time : {&itself.user_us, &itself.system_us, &reaped.user_us, &reaped.system_us})
    *time *= tick_us;
  return {itself, reaped};
}

void add_switches(const std::string& thread_folder, BackgroundUse& use) {
  const std::string text = read_text(thread_folder + "/status");
  const auto number_after = [&text](const char* name) {
    const std::size_t at = text.find(name);
    return at == std::string::npos ? 0 : std::atof(text.c_str() + at + std::strlen(name));
  };
  use.waits += number_after("\nvoluntary_ctxt_switches:");
  use.preemptions += number_after("\nnonvoluntary_ctxt_switches:");
}

BackgroundUse children(BackgroundCounter::Detail detail) {
  BackgroundUse use = usage_of(RUSAGE_CHILDREN);
  use.cpu.children_ns = 1e3 * (use.user_us + use.system_us);
  for (const pid_t child : live_descendants()) {
    auto [itself, reaped] = read_stat(folder_of(child));
    itself.cpu.children_ns = read_ns(cpu_clock_of_process(child)) + 1e3 * (reaped.user_us + reaped.system_us);
    use.add(itself);
    use.add(reaped);
    if (detail == BackgroundCounter::Detail::cpu_time) continue;
    for (const pid_t thread : threads_of(child)) add_switches(folder_of(child, thread), use);
  }
  return use;
}

// The process's clock lags by up to a tick for each thread that is running, until that thread's is read.
void bring_clocks_up_to_date() {
  for (const pid_t thread : background_threads()) read_ns(cpu_clock_of_thread(thread));
}

double cpu_ns_of_own_threads() {
  const std::scoped_lock lock(own().mutex);
  double ns = 0;
  for (const pthread_t thread : own().all) ns += read_ns(cpu_clock_of_thread(id_of(thread)));
  return ns;
}

// In a process of one thread, this and the next would cancel.
BackgroundUse counts_of_own_threads() {
  BackgroundUse use;
  if (!may_have_threads()) return use;
  const std::scoped_lock lock(own().mutex);
  for (const pthread_t thread : own().all) {
    if (thread == pthread_self()) {
      use.add(usage_of(RUSAGE_THREAD));
      continue;
    }
    const std::string folder = folder_of(getpid(), id_of(thread));
    use.add(read_stat(folder).first);
    add_switches(folder, use);
  }
  use.user_us = use.system_us = 0;
  return use;
}

BackgroundUse counts_of_process() {
  const BackgroundUse use = usage_of(RUSAGE_SELF);
  return may_have_threads() ? use : BackgroundUse{.user_us = use.user_us, .system_us = use.system_us};
}

}  // namespace

OwnThread::OwnThread(pthread_t thread) : thread_(thread) {
  const std::scoped_lock lock(own().mutex);
  own().all.push_back(thread_);
}

OwnThread::~OwnThread() {
  const std::scoped_lock lock(own().mutex);
  std::erase(own().all, thread_);
}

bool may_have_threads() { return __libc_single_threaded == 0; }

clockid_t cpu_clock_of_thread(pid_t thread) { return ~thread * (1 << clock_shift) + thread_clock_kind; }

std::vector<pid_t> background_threads() {
  struct stat folder {};
  if (!may_have_threads() || stat("/proc/self/task", &folder) != 0) return {};
  const std::scoped_lock lock(own().mutex);
  if (folder.st_nlink == own().all.size() + 2) return {};
  std::vector<pid_t> threads = threads_of(getpid());
  // Probes are made before their thread has its mark.
  std::erase(threads, gettid());
  for (const pthread_t thread : own().all) std::erase(threads, id_of(thread));
  return threads;
}

std::vector<pid_t> background_tasks() {
  std::vector<pid_t> tasks = background_threads();
  for (const pid_t process : live_descendants()) {
    for (const pid_t thread : threads_of(process)) tasks.push_back(thread);
  }
  return tasks;
}

void BackgroundUse::add(const BackgroundUse& other, double factor) {
  cpu.threads_ns += factor * other.cpu.threads_ns;
  cpu.children_ns += factor * other.cpu.children_ns;
  for (const auto field : {&BackgroundUse::minor_faults, &BackgroundUse::major_faults, &BackgroundUse::waits,
                           &BackgroundUse::preemptions, &BackgroundUse::user_us, &BackgroundUse::system_us}) {
    this->*field += factor * other.*field;
  }
}

// The readings of the harness's threads enclose those of the process. So whatever those threads do between
// the readings, it never passes for the benchmark's background work.
void BackgroundCounter::begin() {
  sum_.add(children(detail_), -1);
  if (detail_ == Detail::everything) {
    sum_.add(counts_of_own_threads());
    sum_.add(counts_of_process(), -1);
  }
  if (!may_have_threads()) return;
  bring_clocks_up_to_date();
  sum_.cpu.threads_ns += cpu_ns_of_own_threads();
  sum_.cpu.threads_ns -= read_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void BackgroundCounter::end() {
  if (may_have_threads()) {
    bring_clocks_up_to_date();
    cpu_ns_of_own_threads();
    sum_.cpu.threads_ns += read_ns(CLOCK_PROCESS_CPUTIME_ID);
    sum_.cpu.threads_ns -= cpu_ns_of_own_threads();
  }
  if (detail_ == Detail::everything) {
    sum_.add(counts_of_process());
    sum_.add(counts_of_own_threads(), -1);
  }
  sum_.add(children(detail_));
}

BackgroundUse BackgroundCounter::take() {
  BackgroundUse use = std::exchange(sum_, {});
  for (double* amount : {&use.cpu.threads_ns, &use.cpu.children_ns, &use.minor_faults, &use.major_faults,
                         &use.waits, &use.preemptions, &use.user_us, &use.system_us}) {
    *amount = std::max(*amount, 0.0);
  }
  return use;
}

}  // namespace benchrun::runner
