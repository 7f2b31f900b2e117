// One benchmark for each way to go wrong, and a healthy one.
#include <benchrun/benchrun.hpp>

#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

#include "mischief.hpp"

namespace {

struct HangsInSetup {
  static void setup() { hang(); }
};

struct FailsInTeardown {
  static void teardown() { throw std::logic_error("the books do not balance"); }
};

}  // namespace

BENCHRUN_SUITE(Fail, suite) {
  suite.mode(benchrun::Mode::ss).forks(2);
  suite.add("throws", [] {
    std::puts("a clue on standard output");
    throw std::runtime_error("no such table");
  });
  suite.add("throwsInt", [] { throw 42; });
  suite.add("aborts", [] { std::abort(); });
  suite.add("segfaults", [] { std::raise(SIGSEGV); });
  suite.add("isKilled", [] { std::raise(SIGKILL); });
  suite.add("exits", [] { std::exit(0); });
  suite.add("exitsEleven", [] { _exit(11); });
  suite.add("inTeardown", [](FailsInTeardown&) {});
  suite.add("atExit", [] { std::atexit(std::abort); });
  suite.add("inSecondFork", [] {
    if (!claim("first-fork")) benchrun::fail("second fork");
  });
  suite
      .add("onOneThread",
           [](benchrun::ThreadInfo thread) {
             if (thread.index == 1) throw std::runtime_error("thread 1");
             hang();
           })
      .threads(2);
  suite.add("closesLink", [] { with_each_socket(close); });
  suite.add("writesRubbish", [] { with_each_socket([](int socket) { send(socket, "rubbish", 7, 0); }); });
  suite.add("readsUnknownParam", [](benchrun::Params params) { return params.get<int>("nothing"); });
  suite
      .add("bySeed",
           [](benchrun::RunInfo run, benchrun::Params params) {
             benchrun::fail(params.get("it's") + std::to_string(run.seed()));
           })
      .param("it's", {"a, $b\\"});
}

BENCHRUN_SUITE(Hang, suite) {
  suite.mode(benchrun::Mode::ss).forks(1);
  suite.add("inCall", [] {
    for (;;) benchrun::consume_cpu(100);
  });
  suite.add("inSetup", [](HangsInSetup&) {});
  suite.add("atExit", [] { std::atexit(hang); });
  suite.add("withDescendants", [] {
    start_descendants();
    std::fputs("@ready\n", stderr);
    hang();
  });
  suite
      .add("inSecondFork",
           [] {
             if (claim("first-fork")) return;
             std::fputs("@ready\n", stderr);
             hang();
           })
      .forks(2);
}

BENCHRUN_SUITE(Works, suite) {
  suite.mode(benchrun::Mode::ss).forks(2);
  suite.add("healthy", [] { benchrun::consume_cpu(1000); });
  suite.add("leavesDescendants", [] { start_descendants(); });
  suite.add("isRude", [] {
    std::printf("{not json%s", std::string(300000, 'x').c_str());
    if (chdir("/") != 0) std::abort();
    std::signal(SIGTERM, SIG_IGN);
    std::thread(hang).detach();
  });
}
