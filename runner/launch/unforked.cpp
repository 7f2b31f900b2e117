#include "launch/unforked.hpp"

#include <fcntl.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "launch/fork_record.hpp"
#include "os/affinity.hpp"
#include "os/descriptor.hpp"
#include "os/signals.hpp"
#include "worker/fork.hpp"
#include "worker/plugin.hpp"

namespace benchrun::runner {
namespace {

class DirectLink final : public HostLink {
 public:
  explicit DirectLink(const ForkRequest& request) : record(request) {}

  void enter(Phase phase, std::int64_t, std::string_view) override { phase_ = phase; }
  Phase phase() const override { return phase_; }
  void send(const ForkMessage& report) override {
    const std::scoped_lock lock(mutex_);
    record.add(report);
  }
  Direction await_direction() override { return std::nullopt; }

  ForkRecord record;

 private:
  std::atomic<Phase> phase_{Phase::load};
  std::mutex mutex_;
};

// What the plugin prints must not end up in a table or a result file on standard output.
class OutputToLog {
 public:
  OutputToLog() : kept_(checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "set standard output aside")) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  ~OutputToLog() {
    std::fflush(stdout);
    dup2(kept_.get(), STDOUT_FILENO);
  }

 private:
  Descriptor kept_;
};

// A plugin that calls exit(0) must not make a run without results look like a success.
class ExitGuard {
 public:
  ExitGuard() {
    [[maybe_unused]] static const int registered = std::atexit(refuse_exit);
    guarded_ = getpid();
  }
  ~ExitGuard() { guarded_ = 0; }

 private:
  static void refuse_exit() {
    if (guarded_ != getpid()) return;
    std::fputs("benchrun: the plugin called exit(), which under -f 0 ends the whole run\n", stderr);
    std::fflush(nullptr);
    _exit(1);
  }

  static inline std::atomic<pid_t> guarded_{0};
};

// Ends in the working directory that it began in.
class FolderGuard {
 public:
  ~FolderGuard() { go_back(); }

  void go_back() const {
    if (folder_ && fchdir(folder_.get()) != 0)
      std::perror("benchrun: cannot return to the working directory");
  }

 private:
  Descriptor folder_{open(".", O_PATH | O_CLOEXEC)};
};

// Gives a trial what its fork would have had, and takes back what it changes for later trials and for us.
class TrialEnvironment {
 public:
  TrialEnvironment(const ForkRequest& request, const Environment& environment) : cpus_(allowed_cpus()) {
    confine_thread(request.cpus);
    for (const auto& [name, value] : environment.variables) {
      const char* before = std::getenv(name.c_str());
      replaced_.emplace(replaced_.begin(), name,
                        before != nullptr ? std::optional<std::string>(before) : std::nullopt);
      setenv(name.c_str(), value.c_str(), 1);
    }
  }
  ~TrialEnvironment() {
    for (const auto& [name, value] : replaced_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    confine_thread(cpus_);
  }

 private:
  std::vector<int> cpus_;
  FolderGuard folder_;
  std::vector<std::pair<std::string, std::optional<std::string>>> replaced_;
};

}  // namespace

void with_plugin_in_host(const std::string& path, const std::vector<std::string>& args,
                         const std::function<void(const UnforkedTrial&)>& use) {
  InterruptWatch::throw_if_interrupted();
  const OutputToLog redirection;
  const ExitGuard guard;
  // Loading may change directory too, and result files are named relative to ours.
  const FolderGuard ours;
  with_plugin(path, args, std::nullopt, [&](Manifest& manifest) {
    const FolderGuard its;
    ours.go_back();
    use([&](const ForkRequest& request, const Environment& environment) {
      const TrialEnvironment surroundings(request, environment);
      its.go_back();
      DirectLink link(request);
      run_request(request, manifest, link);
      return std::move(link.record.measurement);
    });
  });
}

}  // namespace benchrun::runner
