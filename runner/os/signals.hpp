#pragma once

#include <csignal>

#include "base/standard.hpp"

namespace benchrun::runner {

// Thrown from a wait when a signal has asked the host to stop.
struct Interrupted {
  int signal;
};

// While one exists, Ctrl-C and its kin are noted instead of ending the process. From a second after the first
// of them, SIGALRM keeps making system calls that wait fail with EINTR.
class InterruptWatch {
 public:
  InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch();

  // Readable once a signal has come.
  static int descriptor();
  static bool is_interrupted();
  static void throw_if_interrupted();
};

// Makes failed writes errors instead of deaths, and fills closed standard descriptors.
void prepare_host_process();

// "SIGSEGV (Segmentation fault)"
std::string describe_signal(int signal);

// Blocks signals on this thread while it exists. Safe to use between vfork and exec.
class BlockedSignals {
 public:
  explicit BlockedSignals(std::initializer_list<int> signals) {
    sigemptyset(&set_);
    for (const int signal : signals) sigaddset(&set_, signal);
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
