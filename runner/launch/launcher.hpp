#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "launch/janitor.hpp"
#include "launch/signals.hpp"
#include "model/settings.hpp"

namespace benchrun::runner {

// The folder of the worker and its libraries, found relative to this program.
std::string helper_folder();

// What all forks of one invocation share.
class Launcher {
 public:
  Launcher();

  // Receives what forks print; at first it writes that to standard error.
  std::function<void(std::string_view)> on_output;
  // Called about once a second during a long wait.
  std::function<void()> on_tick;

  void wrap_forks(std::vector<std::string> command, bool keep_timeouts);

  // Whether another benchrun is at work on this machine, as far as a shared temporary directory shows.
  bool has_rival() const;

 private:
  friend class Fork;

  std::vector<std::string> environment_for(const Environment& extra, const std::vector<std::string>& preload,
                                           const std::string& folder) const;
  // As LD_PRELOAD can name it.
  std::string preloadable(const std::string& library);

  std::string worker_;
  std::vector<std::string> wrapper_;
  bool wrapped_timeouts_ = false;
  std::map<std::string, std::string> preload_links_;
  Janitor janitor_;
  InterruptWatch interrupts_;
  Descriptor no_input_;
  Descriptor presence_;
};

}  // namespace benchrun::runner
