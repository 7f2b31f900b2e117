#include <poll.h>
#include <sys/personality.h>

// Before 1.78, Boost.Process uses this header without including it.
#include <boost/version.hpp>

// With fork(), starting a worker would cost in proportion to the host's memory.
#define BOOST_POSIX_HAS_VFORK 1

#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
#include <boost/process/v1/search_path.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#include <boost/process/search_path.hpp>
namespace process = boost::process;
#endif

#include "os/cleaner.hpp"

namespace benchrun::runner {
namespace {

// Runs in the child, which still shares the host's memory: system calls only. Returns the step that has
// failed, or null.
const char* prepare_child(const SpawnRequest& request, pid_t parent) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  if (request.takes_terminal) give_terminal_to(getpid());
  if (request.fixed_addresses) personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_DFL);
  const auto inherit = [](int descriptor) { return fcntl(descriptor, F_SETFD, 0) == 0; };
  if (dup2(request.input, STDIN_FILENO) < 0 || dup2(request.output, STDOUT_FILENO) < 0 ||
      dup2(request.errors, STDERR_FILENO) < 0 || !std::ranges::all_of(request.inherited, inherit))
    return "cannot pass on a descriptor: ";
  if (!request.folder.empty() && chdir(request.folder.c_str()) < 0)
    return "cannot enter its working folder: ";
  return nullptr;
}

// Ends a child that nobody has waited for, with all that it has started. After one that ran to its end, a
// compiler cache's server is meant to stay.
struct Child {
  pid_t process;
  const std::optional<Cleaner>& cleaner;

  int wait() {
    const int status = reap(std::exchange(process, 0));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  ~Child() {
    if (process == 0) return;
    kill(-process, SIGKILL);
    wait();
    if (cleaner) cleaner->end_marked();
  }
};

// Closes the descriptor at the end of its data.
std::string read_some(Descriptor& from) {
  char bytes[16384];
  const ssize_t count = read(from.get(), bytes, sizeof bytes);
  if (count == 0 || (count < 0 && errno != EINTR)) from = {};
  return {bytes, static_cast<std::size_t>(count > 0 ? count : 0)};
}

// Make removes a half-written file, and Ninja ends its jobs, which lead groups of their own.
void ask_to_end(pid_t group, Descriptor& output) {
  kill(-group, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (output && std::chrono::steady_clock::now() < deadline) {
    pollfd watched{output.get(), POLLIN, 0};
    if (poll(&watched, 1, 100) > 0) read_some(output);
  }
}

std::vector<char*> as_c_list(const std::vector<std::string>& words) {
  std::vector<char*> list = each_of(words, [](const auto& word) { return const_cast<char*>(word.c_str()); });
  list.push_back(nullptr);
  return list;
}

}  // namespace

pid_t spawn(const SpawnRequest& request) {
  // Boost's own list takes the first character of each argument, which an empty one lacks.
  std::vector<char*> arguments = as_c_list(request.command), environment = as_c_list(request.environment);

  // The child sets these, in the memory that it shares with the host until it calls exec.
  pid_t started = 0;
  const char* failed_step = nullptr;
  int step_error = 0;
  const auto before_exec = [&, parent = getpid()](auto& executor) {
    executor.cmd_line = arguments.data();
    executor.env = environment.data();
    started = getpid();
    failed_step = prepare_child(request, parent);
    step_error = errno;
    if (failed_step != nullptr) _exit(1);
  };
  // Without this argument, Boost says nothing of a vfork() that failed.
  std::error_code error;
  process::child child(process::exe = request.command.front(), process::extend::on_exec_setup = before_exec,
                       process::posix::use_vfork, error);
  // Boost's own waiting cannot tell a signal from an exit status, and its timed waits replace SIGCHLD.
  child.detach();
  if (failed_step != nullptr) error.assign(step_error, std::system_category());
  if (!error) return child.id();
  if (started > 0) reap(started);
  throw InputError("cannot start " + request.command.front() + ": " +
                   (failed_step != nullptr ? failed_step : "") + error.message() +
                   (error.value() == EAGAIN ? "; the limit on processes is reached (see ulimit -u)" : ""));
}

bool has_exited(pid_t child) {
  siginfo_t ended{};
  return waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0;
}

int reap(pid_t process) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
  return status;
}

std::vector<std::string> environment_with(const std::vector<std::pair<std::string, std::string>>& variables) {
  std::vector<std::string> environment;
  for (char** variable = environ; *variable != nullptr; ++variable) environment.emplace_back(*variable);
  for (const auto& [name, value] : variables) {
    const std::string prefix = name + "=";
    std::erase_if(environment,
                  [&prefix](const std::string& variable) { return variable.starts_with(prefix); });
    environment.push_back(prefix + value);
  }
  return environment;
}

void stop_group(pid_t leader) {
  const BlockedSignals news{SIGCHLD};
  kill(-leader, SIGSTOP);
  // The stop may never be reported: a thread inside system() waits for a child that has now stopped too.
  // Such a thread stops as soon as it leaves the kernel, so there is no harm in going on without it.
  constexpr timespec patience{.tv_nsec = 5'000'000};
  // But on a busy machine, a thread may wait longer than that for the CPU that it needs to take the signal.
  int extensions = 400;
  siginfo_t child{};
  while (waitid(P_PID, leader, &child, WSTOPPED | WEXITED | WNOWAIT | WNOHANG) == 0 && child.si_pid == 0 &&
         (sigtimedwait(&news.set(), nullptr, &patience) > 0 ||
          (extensions-- > 0 && has_runnable_thread(leader)))) {
  }
}

std::string find_program(const std::string& name) {
  std::string path = name.find('/') != std::string::npos ? name : process::search_path(name).string();
  if (path.empty() || access(path.c_str(), X_OK) != 0)
    throw InputError("cannot find a program named '" + name + "'");
  return path;
}

void give_terminal_to(pid_t group) {
  // A background process that does this is stopped, unless it blocks the signal.
  const BlockedSignals blocked{SIGTTOU};
  tcsetpgrp(STDIN_FILENO, group);
}

HelperOutcome run_helper(const HelperRequest& request) {
  // Before the pipes, which its process must not hold.
  std::optional<Cleaner> cleaner;
  auto variables = request.variables;
  if (request.may_clean_up) variables.push_back(cleaner.emplace(Cleaner::Charge::tools).mark());
  Pipe output;
  Pipe errors;
  const Descriptor no_input(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null"));
  SpawnRequest spawning{.command = request.command,
                        .environment = environment_with(variables),
                        .folder = request.folder,
                        .input = no_input.get(),
                        .output = output.writing.get(),
                        .errors = (request.joins_errors ? output : errors).writing.get()};
  spawning.command.front() = find_program(request.command.front());
  Child child{spawn(spawning), cleaner};
  output.writing = {};
  errors.writing = {};

  HelperOutcome outcome;
  // What it has left in the background may hold the pipes open, and keep writing. A full pipe takes at most
  // so many reads.
  for (int last_reads = 64; (output.reading || errors.reading) && last_reads > 0;) {
    const bool has_ended = has_exited(child.process);
    if (has_ended) --last_reads;
    pollfd watched[] = {{output.reading.get(), POLLIN, 0},
                        {errors.reading.get(), POLLIN, 0},
                        {request.stops_on_signal ? InterruptWatch::descriptor() : -1, POLLIN, 0}};
    poll(watched, std::size(watched), has_ended ? 0 : 50);
    if (watched[2].revents != 0 && request.may_clean_up) ask_to_end(child.process, output.reading);
    if (request.stops_on_signal) InterruptWatch::throw_if_interrupted();
    if (watched[1].revents != 0) outcome.errors += read_some(errors.reading);
    if (watched[0].revents == 0) continue;
    const std::string piece = read_some(output.reading);
    outcome.output += piece;
    if (request.on_output) request.on_output(piece);
  }
  outcome.status = child.wait();
  return outcome;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace benchrun::runner
