// Traces a program with its threads and children: the breakpoints that they hit, and the files that they
// name.
#ifdef __x86_64__
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/user.h>

#include "os/descriptor.hpp"
#include "os/proc_files.hpp"
#include "reach/watcher/contract.hpp"

namespace {

using namespace benchrun::runner;
using namespace watcher;

// A path among the arguments of a system call. An earlier one may give the folder that it starts from.
struct PathCall {
  std::uint32_t number;
  int path;
  Seen use = Seen::look;
};

constexpr PathCall path_calls[] = {{SYS_open, 0, Seen::read},
                                   {SYS_openat, 1, Seen::read},
                                   {SYS_openat2, 1, Seen::read},
                                   {SYS_rename, 0, Seen::read},
                                   {SYS_renameat, 1, Seen::read},
                                   {SYS_renameat2, 1, Seen::read},
                                   {SYS_link, 0, Seen::read},
                                   {SYS_linkat, 1, Seen::read},
                                   {SYS_creat, 0, Seen::made},
                                   {SYS_readlink, 0, Seen::link},
                                   {SYS_readlinkat, 1, Seen::link},
                                   {SYS_stat, 0},
                                   {SYS_lstat, 0},
                                   {SYS_newfstatat, 1},
                                   {SYS_statx, 1},
                                   {SYS_access, 0},
                                   {SYS_faccessat, 1},
                                   {SYS_faccessat2, 1},
                                   {SYS_execve, 0},
                                   {SYS_execveat, 1},
                                   {SYS_chdir, 0},
                                   {SYS_unlink, 0},
                                   {SYS_unlinkat, 1},
                                   {SYS_rmdir, 0},
                                   {SYS_mkdir, 0},
                                   {SYS_mkdirat, 1},
                                   {SYS_truncate, 0},
                                   {SYS_chmod, 0},
                                   {SYS_fchmodat, 1},
                                   {SYS_utimensat, 1},
                                   {SYS_statfs, 0},
                                   {SYS_getxattr, 0},
                                   {SYS_inotify_add_watch, 1}};

// Through these it may reach other processes, or files without naming them.
constexpr std::uint32_t unwatched_calls[] = {
    SYS_connect, SYS_socket, SYS_accept,  SYS_accept4,           SYS_shmget,          SYS_shmat,
    SYS_msgget,  SYS_semget, SYS_ptrace,  SYS_mq_open,           SYS_io_uring_setup,  SYS_chroot,
    SYS_mount,   SYS_setns,  SYS_unshare, SYS_open_by_handle_at, SYS_process_vm_readv};

constexpr std::uint64_t page_bytes = 4096;
constexpr int many_calls = 1000;
constexpr int most_samples = 200;

struct Mapping {
  std::uint64_t start = 0, end = 0, offset = 0;
  std::string path;
};

std::string folder;
Descriptor log_file;
std::map<std::string, std::vector<Breakpoint>> plans;
std::map<pid_t, std::vector<Mapping>> known_mappings;
std::set<std::string> noted;  // since the last process began
int calls = 0;                // likewise
pid_t sampled = 0;
int samples_left = 0;

void note(Seen kind, const std::string& path, const std::string& text = {}) {
  const std::string entry = static_cast<char>(kind) + path + '\0' + text + '\0';
  const bool may_repeat = kind == Seen::hit || kind == Seen::caller || kind == Seen::sample;
  // To end here ends all that is traced, so that nothing is lost unnoticed.
  if ((may_repeat || noted.insert(entry).second) &&
      write(log_file.get(), entry.data(), entry.size()) != std::ssize(entry))
    _exit(125);
}

// Those of files that can be run.
const std::vector<Mapping>& code_of(pid_t task) {
  const auto [entry, is_new] = known_mappings.try_emplace(task);
  if (!is_new) return entry->second;
  for_each_line(ProcPath(task, "maps"), [&found = entry->second](const char* line) {
    Mapping one;
    char access[5];
    const char* path = std::strchr(line, '/');
    if (path != nullptr &&
        std::sscanf(line, "%lx-%lx %4s %lx", &one.start, &one.end, access, &one.offset) == 4 &&
        access[2] == 'x')
      found.emplace_back(one).path = path;
  });
  return entry->second;
}

Mapping code_at(pid_t task, std::uint64_t address) {
  for (const Mapping& code : code_of(task)) {
    if (code.start <= address && address < code.end) return code;
  }
  return {};
}

void note_place(Seen kind, pid_t task, std::uint64_t address) {
  const Mapping code = code_at(task, address);
  note(kind, code.path, std::to_string(address - code.start + code.offset));
}

// Sets the breakpoints, or takes them away. Other threads may be running, and see only those bytes change.
bool patch(pid_t task, const Mapping& code, const std::vector<Breakpoint>& points, bool sets) {
  const Descriptor memory(open(ProcPath(task, "mem"), O_RDWR));
  for (auto point = points.begin(); point != points.end();) {
    const std::uint64_t page = point->offset / page_bytes * page_bytes;
    const auto address = static_cast<off_t>(code.start + page - code.offset);
    const bool is_mapped = page - code.offset < code.end - code.start;
    char bytes[page_bytes];
    if (is_mapped && pread(memory.get(), bytes, page_bytes, address) != page_bytes) return false;
    for (; point != points.end() && point->offset < page + page_bytes; ++point)
      bytes[point->offset - page] = sets ? '\xCC' : point->original;
    if (is_mapped && pwrite(memory.get(), bytes, page_bytes, address) != page_bytes) return false;
  }
  return true;
}

void plant(pid_t task, std::uint64_t start, std::uint64_t size) {
  known_mappings.clear();
  for (const Mapping& code : code_of(task)) {
    if (code.end <= start || code.start >= start + size) continue;
    note(Seen::code, code.path, stamp_of(code.path));
    const Descriptor plan(open((folder + plan_name(code.path)).c_str(), O_RDONLY));
    if (!plan) continue;
    std::vector<Breakpoint>& points = plans[code.path];
    points.resize(lseek(plan.get(), 0, SEEK_END) / sizeof(Breakpoint));
    const auto bytes = static_cast<ssize_t>(points.size() * sizeof(Breakpoint));
    const bool is_done =
        pread(plan.get(), points.data(), bytes, 0) == bytes && patch(task, code, points, true);
    note(is_done ? Seen::planted : Seen::obstacle, code.path, "its code takes no breakpoints");
  }
}

// False if the breakpoint is the program's own.
bool take_hit(pid_t task, user_regs_struct& registers) {
  const Mapping code = code_at(task, --registers.rip);
  const std::uint64_t offset = registers.rip - code.start + code.offset;
  const std::vector<Breakpoint>& points = plans[code.path];
  const auto hit = std::ranges::lower_bound(points, offset, {}, &Breakpoint::offset);
  if (hit == points.end() || hit->offset != offset) return false;
  note_place(Seen::hit, task, registers.rip);
  note_place(Seen::caller, task, ptrace(PTRACE_PEEKDATA, task, registers.rsp, 0));
  // A trap lies within one function.
  constexpr std::ptrdiff_t widest = 1 << 16;
  std::vector<Breakpoint> own;
  std::copy_if(hit - std::min(widest, hit - points.begin()), hit + std::min(widest, points.end() - hit),
               std::back_inserter(own), [hit](const Breakpoint& point) { return point.trap == hit->trap; });
  if (hit->starts_sampling) {
    sampled = task;
    samples_left = most_samples;
    ualarm(250, 250);
  }
  return patch(task, code, own, false) && ptrace(PTRACE_SETREGS, task, 0, &registers) == 0;
}

std::string text_at(pid_t task, std::uint64_t address) {
  char text[PATH_MAX + 1]{};
  const Descriptor memory(open(ProcPath(task, "mem"), O_RDONLY));
  if (!memory) note(Seen::obstacle, "", "it hides its memory");
  return pread(memory.get(), text, PATH_MAX, static_cast<off_t>(address)) > 0 ? text : "";
}

void note_path(pid_t task, Seen use, std::string path, int start) {
  for (const auto& [own, real] :
       {std::pair{"/proc/self", ""}, {"/proc/thread-self", ""}, {"/dev/fd", "fd"}, {"/dev/stdin", "fd/0"}}) {
    if (path.starts_with(own)) path.replace(0, std::strlen(own), ProcPath(task, real).text);
  }
  char real[PATH_MAX];
  if (!path.starts_with('/')) {
    const char* from = start == AT_FDCWD ? realpath(ProcPath(task, "cwd"), real) : nullptr;
    path = (from != nullptr ? from : target_of(task, start)) + "/" + path;
  }
  const std::string stamp = stamp_of(path);
  if (use == Seen::link && readlink(path.c_str(), real, sizeof real) < 0) use = Seen::look;
  note(use, path, stamp);
  if (realpath(path.c_str(), real) != nullptr) note(use == Seen::link ? Seen::look : use, real, stamp);
}

void take_call(pid_t task, const user_regs_struct& registers) {
  const std::uint64_t number = registers.orig_rax;
  const std::uint64_t arguments[] = {registers.rdi, registers.rsi, registers.rdx};
  if (++calls > many_calls) note(Seen::busy, "");
  const auto* call = std::ranges::find(path_calls, number, &PathCall::number);
  if (call == std::end(path_calls)) {
    // The C library tries a daemon for users' names, which is mostly not there.
    const bool is_local = ptrace(PTRACE_PEEKDATA, task, arguments[1], 0) % 0x10000 == AF_UNIX;
    const std::string socket = number == SYS_connect && is_local ? text_at(task, arguments[1] + 2) : "";
    if (number == SYS_socket ? arguments[0] != AF_UNIX
                             : !socket.starts_with('/') || !stamp_of(socket).empty())
      note(Seen::obstacle, "", "it may talk to another process (system call " + std::to_string(number) + ")");
    return;
  }
  const std::string path = text_at(task, arguments[call->path]);
  Seen use = call->use;
  if (number == SYS_open || number == SYS_openat) {
    const std::uint64_t flags = arguments[call->path + 1];
    if (code_at(task, registers.rip).path.find("/ld-linux") != std::string::npos) use = Seen::look;
    if ((flags & O_TRUNC) != 0) use = Seen::made;
  }
  const bool has_start = call->path == 1 && number != SYS_inotify_add_watch;
  if (!path.empty()) note_path(task, use, path, has_start ? static_cast<int>(arguments[0]) : AT_FDCWD);
}

void resume(pid_t task, int status) {
  const int event = status >> 16;
  int signal = event == 0 ? WSTOPSIG(status) : 0;
  __ptrace_request way = PTRACE_CONT;
  user_regs_struct registers{};
  const bool is_alive = ptrace(PTRACE_GETREGS, task, 0, &registers) == 0;
  if (!is_alive) return;
  if (event == PTRACE_EVENT_SECCOMP && registers.orig_rax == SYS_mmap) {
    way = PTRACE_SYSCALL;
  } else if (signal == (SIGTRAP | 0x80)) {
    plant(task, registers.rax, registers.rsi);
    signal = 0;
  } else if (event == PTRACE_EVENT_SECCOMP) {
    take_call(task, registers);
  } else if (event == PTRACE_EVENT_EXEC) {
    plant(task, 0, UINT64_MAX);
  } else if (event == PTRACE_EVENT_FORK) {
    noted.clear();
    calls = 0;
  } else if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP) {
    way = PTRACE_LISTEN;
  } else if (event == PTRACE_EVENT_STOP && task == sampled) {
    note_place(Seen::sample, task, registers.rip);
  } else if (signal == SIGTRAP && take_hit(task, registers)) {
    signal = 0;
  }
  ptrace(way, task, 0, signal);
}

// Only these calls stop the program, so that the rest of it runs at its own speed.
bool install_filter() {
  constexpr sock_filter trace = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE);
  constexpr sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  const auto load = [](std::uint32_t at) { return sock_filter BPF_STMT(BPF_LD | BPF_W | BPF_ABS, at); };
  const auto is = [](std::uint32_t value) {
    return sock_filter BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1);
  };
  const auto is_not = [](std::uint32_t value) {
    return sock_filter BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0);
  };
  std::vector steps{load(offsetof(seccomp_data, arch)), is_not(AUDIT_ARCH_X86_64),
                    sock_filter BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                    load(offsetof(seccomp_data, nr))};
  for (const PathCall& call : path_calls) steps.insert(steps.end(), {is(call.number), trace});
  for (const std::uint32_t number : unwatched_calls) steps.insert(steps.end(), {is(number), trace});
  steps.insert(steps.end(), {is_not(SYS_mmap), allow, load(offsetof(seccomp_data, args[2])),
                             BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1), trace, allow});
  const sock_fprog filter{static_cast<unsigned short>(steps.size()), steps.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

int refuse() {
  note(Seen::obstacle, "", std::string("this system does not let it be traced: ") + std::strerror(errno));
  return 125;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  folder = argv[1];
  log_file = Descriptor(open((folder + log_name).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  Pipe go;
  const pid_t child = fork();
  if (child == 0) {
    go.writing = {};
    const char* program = std::exchange(argv[3], *argv[2] != '\0' ? argv[2] : argv[3]);
    if (char byte = 0; read(go.reading.get(), &byte, 1) != 1) return 125;
    // LeakSanitizer needs ptrace for itself, and without it the program never ends.
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
    if (!install_filter()) return refuse();
    execv(program, argv + 3);
    return 127;
  }
  // The host hears of the program's end through what it has inherited.
  for (const int number : numbers_in("/proc/self/fd")) {
    if (number > 2 && number != log_file.get() && number != go.writing.get() && number != go.reading.get())
      close(number);
  }
  constexpr int options = PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACESECCOMP |
                          PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
  if (child < 0 || ptrace(PTRACE_SEIZE, child, 0, options) != 0 || write(go.writing.get(), "", 1) != 1)
    return refuse();
  note_path(getpid(), Seen::read, "/dev/stdin", AT_FDCWD);
  // It only ends the wait.
  struct sigaction waking {};
  waking.sa_handler = [](int) {};
  sigaction(SIGALRM, &waking, nullptr);

  for (int status = 0;;) {
    const pid_t task = waitpid(-1, &status, __WALL);
    if (task < 0 && (--samples_left < 0 || ptrace(PTRACE_INTERRUPT, sampled, 0, 0) != 0)) ualarm(0, 0);
    if (task < 0) continue;
    if (WIFSTOPPED(status)) {
      resume(task, status);
    } else if (known_mappings.erase(task); task == child) {
      return WIFEXITED(status) ? WEXITSTATUS(status) : raise(SIGKILL);
    }
  }
}
#else
int main() { return 125; }
#endif
