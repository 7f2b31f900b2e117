#include "profilers/counting/counting.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "os/proc_files.hpp"

namespace benchrun::runner {
namespace {

std::mutex own_mutex;
// Never destroyed: after a failure, threads still run while the process exits.
std::vector<pthread_t>& own_threads() {
  static auto* const threads = new std::vector<pthread_t>;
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

std::vector<pid_t> live_descendants() {
  siginfo_t child{};
  if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0) return {};
  std::vector<pid_t> found = with_descendants(getpid());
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

enum class Whose { own, reaped_children };

BackgroundUse use_in(const ProcStat& stat, Whose whose) {
  const bool is_own = whose == Whose::own;
  const double tick_us = 1e6 / static_cast<double>(sysconf(_SC_CLK_TCK));
  return {.minor_faults = static_cast<double>(stat.number(is_own ? 10 : 11)),
          .major_faults = static_cast<double>(stat.number(is_own ? 12 : 13)),
          .user_us = tick_us * static_cast<double>(stat.number(is_own ? 14 : 16)),
          .system_us = tick_us * static_cast<double>(stat.number(is_own ? 15 : 17))};
}

void add_switches(pid_t process, pid_t thread, BackgroundUse& use) {
  for_each_line(ProcPath(process, thread, "status"), [&use](const char* line) {
    if (double count = 0; std::sscanf(line, "voluntary_ctxt_switches: %lf", &count) == 1) use.waits += count;
    if (double count = 0; std::sscanf(line, "nonvoluntary_ctxt_switches: %lf", &count) == 1)
      use.preemptions += count;
  });
}

BackgroundUse children(BackgroundCounter::Detail detail) {
  BackgroundUse use = usage_of(RUSAGE_CHILDREN);
  use.cpu.children_ns = 1e3 * (use.user_us + use.system_us);
  for (const pid_t child : live_descendants()) {
    const ProcStat stat(ProcPath(child, "stat"));
    BackgroundUse itself = use_in(stat, Whose::own);
    const BackgroundUse reaped = use_in(stat, Whose::reaped_children);
    itself.cpu.children_ns = read_ns(cpu_clock_of_process(child)) + 1e3 * (reaped.user_us + reaped.system_us);
    use.add(itself);
    use.add(reaped);
    if (detail == BackgroundCounter::Detail::cpu_time) continue;
    for (const pid_t thread : threads_of(child)) add_switches(child, thread, use);
  }
  return use;
}

// The process's clock lags by up to a tick for each thread that is running, until that thread's is read.
void bring_clocks_up_to_date() {
  for (const pid_t thread : background_threads()) read_ns(cpu_clock_of_thread(thread));
}

double cpu_ns_of_own_threads() {
  const std::scoped_lock lock(own_mutex);
  double ns = 0;
  for (const pthread_t thread : own_threads()) ns += read_ns(cpu_clock_of_thread(id_of(thread)));
  return ns;
}

// In a process of one thread, this and the next would cancel.
BackgroundUse counts_of_own_threads() {
  BackgroundUse use;
  if (!may_have_threads()) return use;
  const std::scoped_lock lock(own_mutex);
  for (const pthread_t thread : own_threads()) {
    if (thread == pthread_self()) {
      use.add(usage_of(RUSAGE_THREAD));
      continue;
    }
    use.add(use_in(ProcStat(ProcPath(getpid(), id_of(thread), "stat")), Whose::own));
    add_switches(getpid(), id_of(thread), use);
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
  const std::scoped_lock lock(own_mutex);
  own_threads().push_back(thread_);
}

OwnThread::~OwnThread() {
  const std::scoped_lock lock(own_mutex);
  std::erase(own_threads(), thread_);
}

bool may_have_threads() {
  // Before glibc 2.32, nothing tells.
  static const auto* const is_alone = static_cast<const char*>(dlsym(RTLD_DEFAULT, "__libc_single_threaded"));
  return is_alone == nullptr || *is_alone == 0;
}

clockid_t cpu_clock_of_thread(pid_t thread) { return ~thread * (1 << clock_shift) + thread_clock_kind; }

std::vector<pid_t> background_threads() {
  struct stat folder {};
  if (!may_have_threads() || stat("/proc/self/task", &folder) != 0) return {};
  const std::scoped_lock lock(own_mutex);
  if (folder.st_nlink == own_threads().size() + 2) return {};
  std::vector<pid_t> threads = threads_of(getpid());
  // Probes are made before their thread has its mark.
  std::erase(threads, syscall(SYS_gettid));
  for (const pthread_t thread : own_threads()) std::erase(threads, id_of(thread));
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
