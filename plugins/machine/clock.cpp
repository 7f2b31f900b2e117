// What the clocks cost and resolve, and what it costs to enter the kernel.

#include <benchrun/benchrun.hpp>

#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <string>

namespace {

struct Clock {
  clockid_t id = CLOCK_MONOTONIC;

  void setup(const benchrun::Params& params) {
    const std::string name = params.get("clock");
    if (name == "realtime") {
      id = CLOCK_REALTIME;
    } else if (name == "coarse") {
      id = CLOCK_MONOTONIC_COARSE;
    } else if (name == "thread") {
      id = CLOCK_THREAD_CPUTIME_ID;
    } else if (name != "monotonic") {
      benchrun::fail("clock must be monotonic, realtime, coarse or thread");
    }
    if (clock_getres(id, nullptr) != 0) benchrun::skip("this system lacks the clock");
  }

  std::chrono::nanoseconds read() const {
    timespec now{};
    clock_gettime(id, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
  }

  // The step that a program can see, which is never below the cost of a reading.
  void step(benchrun::ManualTime time) const {
    auto before = read();
    auto after = read();
    while (after <= before) {
      before = after;
      after = read();
    }
    time.add(after - before);
  }
};

}  // namespace

BENCHRUN_SUITE(Clock, suite) {
  suite.param("clock", {"monotonic", "realtime", "coarse", "thread"});
  suite.add("cost", [](Clock& clock) { return clock.read().count(); });
  suite.add<&Clock::step>("resolution");
}

BENCHRUN_SUITE(Kernel, suite) {
  suite.add("systemCall", [] { return syscall(SYS_getppid); });
}
