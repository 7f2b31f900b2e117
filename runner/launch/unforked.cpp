#include "launch/unforked.hpp"

#include <fcntl.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "launch/transcript.hpp"
#include "model/descriptor.hpp"
#include "worker/affinity.hpp"
#include "worker/fork.hpp"
#include "worker/plugin.hpp"

namespace benchrun::runner {
namespace {

class DirectLink final : public HostLink {
 public:
  explicit DirectLink(const ForkRequest& request) : transcript(request) {}

  void enter(Phase phase, std::int64_t, std::string_view) override { phase_ = phase; }
  Phase phase() const override { return phase_; }
  void send(const Report& report) override {
    const std::scoped_lock lock(mutex_);
    transcript.add(report);
  }
  Direction await_direction() override { return std::nullopt; }

  Transcript transcript;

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

// Gives a trial what its fork would have had, and takes back what it changes for later trials and for us.
class Surroundings {
 public:
  Surroundings(const ForkRequest& request, const Environment& environment)
      : cpus_(allowed_cpus()), directory_(open(".", O_PATH | O_CLOEXEC)) {
    confine_thread(request.cpus);
    for (const auto& [name, value] : environment.variables) {
      const char* before = std::getenv(name.c_str());
      replaced_.emplace(replaced_.begin(), name,
                        before != nullptr ? std::optional<std::string>(before) : std::nullopt);
      setenv(name.c_str(), value.c_str(), 1);
    }
  }
  ~Surroundings() {
    for (const auto& [name, value] : replaced_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    if (directory_ && fchdir(directory_.get()) != 0)
      std::perror("benchrun: cannot return to the working directory");
    confine_thread(cpus_);
  }

 private:
  std::vector<int> cpus_;
  Descriptor directory_;
  std::vector<std::pair<std::string, std::optional<std::string>>> replaced_;
};

}  // namespace

void with_plugin_in_host(const std::string& path, const std::vector<std::string>& args,
                         const std::function<void(const UnforkedTrial&)>& use) {
  const OutputToLog redirection;
  with_plugin(path, args, std::nullopt, [&use](Manifest& manifest) {
    use([&manifest](const ForkRequest& request, const Environment& environment) {
      const Surroundings surroundings(request, environment);
      DirectLink link(request);
      run_request(request, manifest, link);
      return std::move(link.transcript.measurement);
    });
  });
}

}  // namespace benchrun::runner
