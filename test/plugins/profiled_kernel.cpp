#include <benchrun/benchrun.hpp>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <stdexcept>

#include "fake_time.hpp"

namespace {

// One page fault for each page.
void touch_pages(std::size_t pages) {
  const auto page = static_cast<std::size_t>(getpagesize());
  void* memory = mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, pages * page, MADV_NOHUGEPAGE);
  for (std::size_t i = 0; i < pages; ++i) static_cast<volatile char*>(memory)[i * page] = 1;
  munmap(memory, pages * page);
}

void freeze_for_300_ms() {
  const pid_t self = getpid();
  const pid_t child = fork();
  if (child == 0) {
    kill(self, SIGSTOP);
    usleep(300'000);
    kill(self, SIGCONT);
    _exit(0);
  }
  waitpid(child, nullptr, 0);
}

struct Faulting {
  void setup_invocation() { touch_pages(50); }
};

struct Costly {
  void setup_invocation() { spend_ns(50'000); }
};

struct Frozen {
  void setup_iteration() { freeze_for_300_ms(); }
};

}  // namespace

BENCHRUN_SUITE(Kernel, suite) {
  suite.add("tenFaults", [](Faulting&) { touch_pages(10); });
  suite.add("noFaults", [](Faulting&) { return benchrun::opaque(1); });
  suite.add("large", [] { touch_pages((std::size_t{64} << 20) / getpagesize()); });
  suite.add("fakeTime", [](Costly&) { spend_ns(7000); });
  suite.add("freezes", [] { freeze_for_300_ms(); });
  suite.add("frozenFixture", [](Frozen&) { return benchrun::opaque(1); });
  suite.add("sleeps", [] {
    benchrun::consume_cpu(10'000);
    const timespec nap{0, 100'000};
    if (nanosleep(&nap, nullptr) != 0) throw std::runtime_error("the sleep was cut short");
  });
}
