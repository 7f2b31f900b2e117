#pragma once

#include <sys/types.h>

#include <string>
#include <utility>

#include "os/descriptor.hpp"

namespace benchrun::runner {

// Ends all that a helper program has started, in whatever process group, when this object goes or the host is
// killed. A process of its own waits for that.
class HelperCleaner {
 public:
  HelperCleaner();
  HelperCleaner(const HelperCleaner&) = delete;
  HelperCleaner& operator=(const HelperCleaner&) = delete;
  ~HelperCleaner();

  // For the helper's environment. Its descendants are known by it.
  std::pair<std::string, std::string> variable() const;

  // After a helper that ran to its end: a compiler cache's server is meant to stay.
  void dismiss() const;

 private:
  [[noreturn]] void clear_up(int host) const;

  std::string mark_;
  Descriptor alive_;
  pid_t process_ = 0;
};

}  // namespace benchrun::runner
