// Both sides of comparisons under the fake clock. COST and STALL come from each side's environment.
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "fake_time.hpp"

namespace {

std::int64_t setting(const char* name, std::int64_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoll(text) : fallback;
}

struct Work {
  std::int64_t cost = setting("COST", 1000);
  std::int64_t stall = setting("STALL", 0);
  std::int64_t period = setting("PERIOD", 2000);
  long calls = 0;
  long misses = 0;

  static void declare_counters(benchrun::Counters<Work>& counters) {
    counters.events("misses", &Work::misses);
  }
  void run() { spend_ns(++calls % period == 0 ? cost + stall : cost); }
  void teardown_iteration() { misses = setting("MISSES", 0); }
};

struct Fragile {
  static void setup() {
    if (setting("BROKEN", 0) != 0) benchrun::fail("broken on purpose");
    if (setting("SKIP", 0) != 0) benchrun::skip("not here");
  }
};

struct Exclusive {
  static void setup() {
    if (flock(open("port", O_CREAT | O_WRONLY, 0600), LOCK_EX | LOCK_NB) != 0)
      benchrun::fail("address in use");
  }
};

// Fails if, during a call, a process that shares the working directory is in the state "running".
struct Background {
  std::atomic<bool> stop{false};
  std::thread spinner{[this] {
    while (!stop) benchrun::consume_cpu(100);
  }};
  int other = 0;

  static void setup() {
    std::FILE* ids = std::fopen("ids", "a");
    std::fprintf(ids, "%d\n", getpid());
    std::fclose(ids);
  }
  void teardown() {
    stop = true;
    spinner.join();
  }
  static void check_that_the_other_side_is_stopped() {
    std::FILE* ids = std::fopen("ids", "r");
    for (int id = 0; std::fscanf(ids, "%d", &id) == 1;) {
      std::FILE* status =
          id == getpid() ? nullptr : std::fopen(("/proc/" + std::to_string(id) + "/stat").c_str(), "r");
      if (status == nullptr) continue;
      char state = 0;
      if (std::fscanf(status, "%*d (benchrun-worker) %c", &state) == 1 && state != 'T')
        benchrun::fail("the idle side ran");
      std::fclose(status);
    }
    std::fclose(ids);
  }
};

// Stopping and continuing the process would make its wait fail.
struct EventLoop {
  int stop = eventfd(0, 0);
  int events = epoll_create1(0);
  std::thread loop{[this] {
    epoll_event event{EPOLLIN, {}};
    epoll_ctl(events, EPOLL_CTL_ADD, stop, &event);
    const int timeout = setting("BUSY", 0) != 0 ? 0 : -1;
    for (int ready = 0; ready == 0;) {
      ready = epoll_wait(events, &event, 1, timeout);
      if (ready < 0) std::abort();
    }
  }};

  void teardown() {
    eventfd_write(stop, 1);
    loop.join();
  }
};

struct Size {
  std::int64_t value = 0;
  void setup(const benchrun::Params& params) { value = params.get<int>("size"); }
};

}  // namespace

BENCHRUN_SUITE(Side, suite) {
  suite.add<&Work::run>("work");
  suite.add<&Work::run>("lenient").threshold(50);
  suite.add("fragile", [](Fragile&) { spend_ns(1000); });
  suite.add("exclusive", [](Exclusive&, Work& work) { work.run(); });
  suite.add("background", [](Background&) {
    Background::check_that_the_other_side_is_stopped();
    spend_ns(millisecond);
  });
  suite.add("eventLoop", [](EventLoop&, Work& work) { work.run(); });
  suite.group("team").add("changed", 1, [](Work& work) { work.run(); }).add("unchanged", 1, [] {
    spend_ns(1000);
  });
  if (setting("OLD", 0) != 0) suite.add("old", [] { spend_ns(1000); });
  if (setting("YOUNG", 0) != 0) suite.add("young", [] { spend_ns(1000); });
}

BENCHRUN_SUITE(Sort, suite) {
  suite.param("size", {100, 1000});
  suite.add("library", [](Size& size) { spend_ns(10 * size.value); });
  suite.add("ours", [](Size& size) { spend_ns(size.value * size.value / 100); });
}
