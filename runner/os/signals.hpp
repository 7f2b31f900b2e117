#pragma once

#include <string>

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

}  // namespace benchrun::runner
