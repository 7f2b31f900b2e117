#pragma once

#include <fcntl.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "os/affinity.hpp"
#include "os/descriptor.hpp"
#include "protocol/messages.hpp"

// For -f 0, where one process runs many trials.
namespace benchrun::runner {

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
