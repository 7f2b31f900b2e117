// The benchmarks behind scripts/trials.
#include <benchrun/benchrun.hpp>

#include <sys/stat.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "mischief.hpp"

namespace {

// Holds the fork, and so the host, still until the trial has looked at them.
void wait_for_census() {
  sigset_t go;
  sigemptyset(&go);
  sigaddset(&go, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &go, nullptr);
  std::fprintf(stderr, "@census %d\n", getpid());
  int received = 0;
  sigwait(&go, &received);
}

long number_of_this_fork() {
  const int tally = open("forks", O_CREAT | O_WRONLY | O_APPEND, 0600);
  struct stat facts {};
  if (write(tally, "|", 1) != 1 || fstat(tally, &facts) != 0) std::abort();
  close(tally);
  return facts.st_size;
}

struct Untidy {
  static void setup() { start_descendants(); }
};

// The plugin's arguments are the numbers of the forks that wait for a census.
struct Counted {
  static void setup(benchrun::Args args) {
    const std::string number = std::to_string(number_of_this_fork());
    for (const char* chosen : args) {
      if (number == chosen) wait_for_census();
    }
    start_descendants();
  }
};

}  // namespace

// In sequential order, a periodic save falls due after the nap, with results before it and work after it.
BENCHRUN_SUITE(Saves, suite) {
  suite.mode(benchrun::Mode::ss).forks(2).warmup_iterations(0).iterations(5000);
  suite.add("1_before", [](Untidy&) { benchrun::consume_cpu(10); });
  suite.add("2_nap", [] { std::this_thread::sleep_for(std::chrono::seconds(5)); }).forks(1).iterations(1);
  suite.add("3_after", [](Untidy&) { benchrun::consume_cpu(10); });
}

BENCHRUN_SUITE(Stress, suite) {
  suite.mode(benchrun::Mode::ss).forks(1).warmup_iterations(0).iterations(1);
  suite.add("works", [](Counted&) { benchrun::consume_cpu(10); });
  suite.add("dies", [](Counted&) { std::raise(SIGKILL); }).param("n", {1});
  suite
      .add("prints",
           [](benchrun::Params params) {
             const std::string line = std::string((1 << 20) - 1, '~') + '\n';
             for (int left = params.get<int>("mebibytes"); left > 0; --left) std::fputs(line.c_str(), stdout);
             wait_for_census();
           })
      .param("mebibytes", {1});
}
