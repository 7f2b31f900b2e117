#pragma once

#include <csignal>

namespace benchrun::runner {

// Blocks signals on this thread while it exists. Safe to use between vfork and exec.
class BlockedSignals {
 public:
  explicit BlockedSignals(int signal) {
    sigemptyset(&set_);
    sigaddset(&set_, signal);
    pthread_sigmask(SIG_BLOCK, &set_, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  static BlockedSignals all() { return {}; }

  const sigset_t& set() const { return set_; }

 private:
  BlockedSignals() {
    sigfillset(&set_);
    pthread_sigmask(SIG_BLOCK, &set_, &before_);
  }

  sigset_t set_;
  sigset_t before_;
};

}  // namespace benchrun::runner
