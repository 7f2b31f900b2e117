#pragma once

#include "os/affinity.hpp"
#include "os/descriptor.hpp"
#include "worker/host_link.hpp"
#include "worker/manifest.hpp"

// The life of a fork's process, which is the worker's own for a plugin, and the user's for a program.
namespace benchrun::runner {

// What must hold before any of the user's code runs. Throws.
void prepare_to_load(SocketLink& link);

// The benchmarks that the request will run; nothing stands for all.
std::optional<std::vector<std::string>> wanted_benchmarks(const ForkRequest& request);

// Runs the request's trial. False after a failure, which has been reported.
bool run_request(const ForkRequest& request, Manifest& manifest, HostLink& link);

// Reads the request, and lays out memory by its seeds. Throws ProtocolError.
SocketLink& begin_work(int socket, int shared_file);

// Lists the manifest, runs the trials that the host asks for, or serves as a shared original. False after a
// failure, which has been reported.
bool serve_requests(Manifest& manifest, SocketLink& link);

// Runs `work` on a stack that the request's seed places. Returns only if that succeeds.
void finish_work(SocketLink& link, const std::function<bool()>& work);

// Reports the error, and ends the process.
[[noreturn]] void fail_work(SocketLink& link, const std::exception& error);

// For -f 0, where one process runs many trials.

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

}  // namespace benchrun::runner
