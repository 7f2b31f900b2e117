// Starts and times commands for the host. A process's peak memory begins at the size that it had before
// exec, so they come from this small one. When the host is gone, it ends all that they have left.
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <initializer_list>

#include "exec/starter/messages.hpp"
#include "os/affinity.hpp"
#include "os/cleaner.hpp"
#include "os/clock.hpp"

namespace benchrun::runner::starter {
namespace {

constexpr int host = STDIN_FILENO;
constexpr int tick_ms = 100;

// What the child writes just before exec.
struct Start {
  std::int64_t wall_ns;
  std::int64_t cpu_ns;
  Ending failure;
  int error;
};

struct Strings {
  const char *program, *folder, *input, *output;
  char **arguments, **variables;
};

Start* start;
CpuSets all_cpus;
int home_cpu;
int signals;
int nowhere;

pid_t reap_into(Usage& usage, pid_t process, int options, int* status = nullptr) {
  rusage own{};
  const pid_t reaped = wait4(process, status, options | __WALL, &own);
  usage.user_ns += nanoseconds_of(own.ru_utime);
  usage.system_ns += nanoseconds_of(own.ru_stime);
  if (own.ru_maxrss > usage.peak_kib) usage.peak_kib = own.ru_maxrss;
  usage.minor_faults += own.ru_minflt;
  usage.major_faults += own.ru_majflt;
  usage.waits += own.ru_nvcsw;
  usage.preemptions += own.ru_nivcsw;
  return reaped;
}

// Reaps those that have ended, and says whether any is left.
bool has_children(Usage& usage) {
  pid_t reaped = 0;
  do reaped = reap_into(usage, -1, WNOHANG);
  while (reaped > 0);
  return reaped == 0;
}

// Returns how many were still running.
int end_descendants(Usage& usage) {
  if (!has_children(usage)) return 0;
  return end_orphans([](pid_t) { return true; }, [&usage](pid_t child) { reap_into(usage, child, 0); });
}

void run_on(const CpuSets& mask) { syscall(SYS_sched_setaffinity, 0, sizeof mask, &mask); }

[[noreturn]] void leave() {
  Usage ignored;
  end_descendants(ignored);
  _exit(0);
}

void receive(void* into, std::size_t size) {
  for (char* at = static_cast<char*>(into); size > 0;) {
    const ssize_t count = read(host, at, size);
    if (count <= 0) leave();
    at += count;
    size -= count;
  }
}

void or_fail(long result, Ending failure) {
  if (result >= 0) return;
  start->error = errno;
  start->failure = failure;
  _exit(127);
}

void open_as(int number, const char* path, int flags, Ending failure) {
  const long file = syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
  or_fail(file, failure);
  syscall(SYS_dup3, file, number, 0);
}

// Each function of libc that this calls adds its pages to the command's peak memory, hence syscall().
[[noreturn]] void become_command(const Strings& strings, int output, int errors) {
  syscall(SYS_setpgid, 0, 0);
  syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  open_as(STDIN_FILENO, strings.input, O_RDONLY, Ending::no_input);
  if (output < 0) open_as(STDOUT_FILENO, strings.output, O_WRONLY | O_CREAT | O_TRUNC, Ending::no_output);
  if (output >= 0) syscall(SYS_dup3, output, STDOUT_FILENO, 0);
  if (errors != STDERR_FILENO) syscall(SYS_dup3, errors, STDERR_FILENO, 0);
  if (*strings.folder != '\0') or_fail(syscall(SYS_chdir, strings.folder), Ending::no_folder);
  const std::uint64_t no_signals = 0;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &no_signals, nullptr, sizeof no_signals);
  // Exec moves a process away from a CPU on which the starter or the host has yet to fall asleep.
  syscall(SYS_sched_yield);
  run_on(all_cpus);
  start->cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  start->wall_ns = read_clock_ns();
  or_fail(syscall(SYS_execve, strings.program, strings.arguments, strings.variables), Ending::no_program);
  _exit(127);
}

off_t size_of(int file) {
  struct stat status {};
  fstat(file, &status);
  return status.st_size;
}

void forget_all_but_the_end(int kept) {
  constexpr off_t enough = 1 << 20;
  if (const off_t size = size_of(kept); size > 2 * enough)
    fallocate(kept, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, size - enough);
}

// Leaves the child unreaped.
void await(pid_t child, std::int64_t timeout_ns, int kept, int pipe, Reply& reply) {
  const std::int64_t began_ns = read_clock_ns();
  pollfd watched[] = {{host, POLLIN, 0}, {signals, POLLIN, 0}, {pipe, POLLIN, 0}};
  for (;;) {
    const int ready = poll(watched, 3, tick_ms);
    const std::int64_t woke_ns = read_clock_ns();
    reply.wall_ns = woke_ns - start->wall_ns;
    signalfd_siginfo signal{};
    const bool signalled = watched[1].revents != 0 && read(signals, &signal, sizeof signal) > 0;
    if (watched[0].revents != 0 || (signalled && signal.ssi_signo != SIGCHLD)) leave();
    if (signalled) {
      siginfo_t state{};
      waitid(P_PID, child, &state, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
      if (state.si_pid == child && state.si_code != CLD_STOPPED) return;
      if (state.si_pid == child && (state.si_status == SIGTTIN || state.si_status == SIGTTOU)) {
        reply.ending = Ending::wanted_terminal;
        return;
      }
    }
    if (woke_ns - began_ns > timeout_ns) {
      reply.ending = Ending::timed_out;
      return;
    }
    if (watched[2].revents != 0 && splice(pipe, nullptr, nowhere, nullptr, 1 << 20, SPLICE_F_NONBLOCK) == 0)
      watched[2].fd = -1;
    if (ready == 0 || watched[2].revents != 0) forget_all_but_the_end(kept);
  }
}

// The command starts on the CPU on which the last one ended, and may use all. So commands meet the same
// CPU unless the scheduler knows a better one, and none of them can tell.
pid_t fork_at_home() {
  CpuSets home{};
  CPU_SET_S(home_cpu, sizeof home, home.data());
  run_on(home);
  *start = {};
  return static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
}

void finish(pid_t child, const Request& request, Reply& reply) {
  if (reply.ending != Ending::ended) {
    kill(-child, SIGKILL);
    // One that has become another user's cannot be ended, nor waited for.
    if (kill(child, SIGKILL) != 0) return;
  }
  if (const ProcStat stat(ProcPath(child, "stat"));
      stat.exists() && CPU_ISSET_S(stat.last_cpu(), sizeof all_cpus, all_cpus.data()))
    home_cpu = stat.last_cpu();
  Usage& usage = reply.usage;
  reap_into(usage, child, 0, &reply.status);
  // The kernel only estimates the two parts of CPU time, so what came before exec is taken from both.
  if (const auto all = static_cast<double>(usage.user_ns + usage.system_ns);
      all > static_cast<double>(start->cpu_ns)) {
    const double share = 1 - static_cast<double>(start->cpu_ns) / all;
    for (std::int64_t* part : {&usage.user_ns, &usage.system_ns})
      *part = static_cast<std::int64_t>(static_cast<double>(*part) * share);
  }
  if (request.ends_strays) reply.strays = end_descendants(usage);
  if (!request.ends_strays) has_children(usage);
  if (start->failure == Ending::ended) return;
  reply.ending = start->failure;
  reply.status = start->error;
}

void run(const Request& request, const Strings& strings) {
  Reply reply;
  const int kept = memfd_create("output", MFD_CLOEXEC);
  int ends[2] = {-1, -1};
  const auto descriptor_for = [&](Sink sink, int file) {
    return sink == Sink::pipe    ? ends[1]
           : sink == Sink::kept  ? kept
           : sink == Sink::shown ? STDERR_FILENO
                                 : file;
  };
  const bool is_ready = kept >= 0 && fcntl(kept, F_SETFL, O_APPEND) == 0 &&
                        (request.output != Sink::pipe || pipe2(ends, O_CLOEXEC) == 0);
  const pid_t child = is_ready ? fork_at_home() : -1;
  if (child == 0)
    become_command(strings, descriptor_for(request.output, -1), descriptor_for(request.errors, nowhere));
  if (child < 0) {
    reply.ending = Ending::no_process;
    reply.status = errno;
  } else {
    // The reader of a pipe must not take the writer's CPU.
    if (request.output == Sink::pipe) run_on(all_cpus);
    await(child, request.timeout_ns, kept, ends[0], reply);
    finish(child, request, reply);
    reply.kept_bytes = size_of(kept);
    const off_t from = reply.kept_bytes - static_cast<off_t>(sizeof reply.tail);
    const ssize_t count = pread(kept, reply.tail, sizeof reply.tail, from > 0 ? from : 0);
    reply.tail_bytes = count > 0 ? count : 0;
  }
  if (send(host, &reply, sizeof reply, MSG_NOSIGNAL) != sizeof reply) leave();
  for (off_t sent = 0; request.sends_kept && reply.kept_bytes <= most_sent && sent < reply.kept_bytes;) {
    if (sendfile(host, kept, &sent, reply.kept_bytes - sent) <= 0) leave();
  }
  for (const int descriptor : {kept, ends[0], ends[1]}) {
    if (descriptor >= 0) close(descriptor);
  }
}

void* map(std::size_t bytes, int flags) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) leave();
  return memory;
}

void serve_one() {
  Request request;
  receive(&request, sizeof request);
  const std::size_t pointers = request.arguments + request.variables + 2;
  const std::size_t bytes = pointers * sizeof(char*) + request.string_bytes;
  char** lists = static_cast<char**>(map(bytes, MAP_PRIVATE));
  char* text = reinterpret_cast<char*>(lists + pointers);
  receive(text, request.string_bytes);
  const auto next = [&text] {
    char* string = text;
    text += std::strlen(text) + 1;
    return string;
  };
  const Strings strings{next(), next(), next(), next(), lists, lists + request.arguments + 1};
  for (std::uint32_t i = 0; i < request.arguments; ++i) strings.arguments[i] = next();
  for (std::uint32_t i = 0; i < request.variables; ++i) strings.variables[i] = next();

  run(request, strings);
  munmap(lists, bytes);
}

[[noreturn]] void serve() {
  // It has work to do after the host's death, which the end of the socket tells it of.
  prctl(PR_SET_PDEATHSIG, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "starter");
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGPIPE, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  signals = signalfd(-1, &awaited, SFD_CLOEXEC);
  nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (signals < 0 || nowhere < 0 || sched_getaffinity(0, sizeof all_cpus, all_cpus.data()) != 0) leave();
  home_cpu = sched_getcpu();
  start = static_cast<Start*>(map(sizeof(Start), MAP_SHARED));
  for (;;) serve_one();
}

}  // namespace
}  // namespace benchrun::runner::starter

// Without an argument it does nothing, and so shows what starting a process costs.
int main(int argc, char**) {
  if (argc > 1) benchrun::runner::starter::serve();
}
