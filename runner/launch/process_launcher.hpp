#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "launch/fork_cleaner.hpp"
#include "launch/launcher.hpp"
#include "model/settings.hpp"
#include "os/signals.hpp"

namespace benchrun::runner {

// The folder of the worker and its libraries, found relative to this program.
std::string helper_folder();

// What all forks of one invocation share.
class ProcessLauncher final : public Launcher {
 public:
  ProcessLauncher();

  std::unique_ptr<Fork> start(ForkRequest request, const Environment& environment) override;
  // As far as a shared temporary directory shows.
  bool has_rival() const override;

  void wrap_forks(std::vector<std::string> command, bool keep_timeouts);
  // A folder that is removed with all that it holds, even if the host is killed.
  const std::string& scratch() const { return cleaner_.scratch(); }

 private:
  friend class ProcessFork;

  std::vector<std::string> environment_for(const Environment& extra, const std::vector<std::string>& preload,
                                           const std::string& folder) const;
  // As LD_PRELOAD can name it.
  std::string preloadable(const std::string& library);

  std::string worker_;
  std::vector<std::string> wrapper_;
  bool wrapped_timeouts_ = false;
  std::map<std::string, std::string> preload_links_;
  ForkCleaner cleaner_;
  InterruptWatch interrupts_;
  Descriptor no_input_;
  Descriptor presence_;
};

}  // namespace benchrun::runner
