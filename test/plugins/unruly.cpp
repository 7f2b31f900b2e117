// Benchmarks that meddle with their process. Their calls cost 1000 ns on the fake clock.
#include <benchrun/benchrun.hpp>

#include <spawn.h>
#include <sys/stat.h>
#include <sys/time.h>

#include <csignal>
#include <map>
#include <stdexcept>
#include <thread>

#include "fake_time.hpp"
#include "mischief.hpp"

namespace {

void handle(int signal, void (*handler)(int)) {
  struct sigaction without_restart {};
  without_restart.sa_handler = handler;
  sigaction(signal, &without_restart, nullptr);
}

void take_signals() {
  for (int signal = 1; signal < NSIG; ++signal) handle(signal, [](int) {});
  const itimerval often{{0, 500}, {0, 500}};
  setitimer(ITIMER_REAL, &often, nullptr);
}

void block_signals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

void reuse_link() {
  int own[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, own) != 0) std::abort();
  with_each_socket([&own](int link) { dup2(own[0], link); });
}

void flood_link() {
  const std::string rubbish(4096, '\xff');
  for (;;)
    with_each_socket([&rubbish](int link) { send(link, rubbish.data(), rubbish.size(), MSG_NOSIGNAL); });
}

void hide_a_crash() {
  handle(SIGSEGV, [](int) { _exit(0); });
  std::raise(SIGSEGV);
}

void count_descriptors() {
  int count = 0;
  for (int descriptor = 0; descriptor < 256; ++descriptor) count += fcntl(descriptor, F_GETFD) >= 0 ? 1 : 0;
  std::fprintf(stderr, "@%d descriptors\n", count);
}

void close_below(int end) {
  for (int descriptor = 0; descriptor < end; ++descriptor) close(descriptor);
}

const std::map<std::string, void (*)()> deeds{
    {"changesDirectory", [] { chdir("elsewhere") == 0 || chdir("/") == 0 ? void() : std::abort(); }},
    {"takesSignals", take_signals},
    {"blocksSignals", block_signals},
    {"leavesThreads", [] { std::thread(hang).detach(); }},
    {"closesStreams", [] { close_below(3); }},
    {"unblocksLink", [] { with_each_socket([](int link) { fcntl(link, F_SETFL, O_NONBLOCK); }); }},
    {"forksAndReturns", [] { fork() >= 0 ? void() : std::abort(); }},
    {"countsDescriptors", count_descriptors},

    {"aborts", std::abort},
    {"abortsOnOwnThread", [] { std::thread(std::abort).join(); }},
    {"quits", [] { _exit(0); }},
    {"quitsWithError", [] { _exit(7); }},
    {"hidesCrash", hide_a_crash},
    {"becomesDaemon", [] { daemon(1, 1) == 0 ? void() : std::abort(); }},
    {"closesEverything", [] { close_below(256); }},
    {"shutsLink", [] { with_each_socket([](int link) { shutdown(link, SHUT_RDWR); }); }},
    {"reusesLink", reuse_link},
    {"floodsLink", flood_link},

    {"hangs", hang},
    {"stops", [] { std::raise(SIGSTOP); }},
    {"printsForEver",
     [] {
       for (;; usleep(1000)) std::puts("more");
     }},
    {"callsExit", [] { std::exit(0); }},
};

void do_deed_in(const char* variable) {
  if (const char* name = std::getenv(variable)) deeds.at(name)();
}

const struct Lifetime {
  Lifetime() { do_deed_in("AT_LOAD"); }
  ~Lifetime() { do_deed_in("AT_EXIT"); }
} lifetime;

struct Meddler {
  static void setup() { do_deed_in("AT_SETUP"); }
};

// Holds a thread inside posix_spawn, where it cannot be stopped, from setup to teardown.
struct Spawner {
  std::string arrived = std::getenv("TMPDIR") + std::string("/arrived");
  std::string released = std::getenv("TMPDIR") + std::string("/released");
  std::thread thread;

  void setup() {
    for (const std::string& pipe : {arrived, released}) mkfifo(pipe.c_str(), 0600);
    thread = std::thread([this] {
      posix_spawn_file_actions_t actions;
      posix_spawn_file_actions_init(&actions);
      for (const std::string* pipe : {&arrived, &released})
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, pipe->c_str(), O_RDONLY, 0);
      char name[] = "true";
      char* words[] = {name, nullptr};
      posix_spawnp(nullptr, name, &actions, nullptr, words, environ);
      posix_spawn_file_actions_destroy(&actions);
    });
    close(open(arrived.c_str(), O_WRONLY));
  }
  void teardown() {
    close(open(released.c_str(), O_WRONLY));
    thread.join();
  }
};

void add_deeds(benchrun::Suite& suite, const char* variable) {
  for (const auto& [name, deed] : deeds) {
    const bool endless = name == "hangs" || name == "stops" || name == "printsForEver";
    suite.add(name, [](Meddler&) { spend_ns(1000); }).env(variable, name).timeout(endless ? "300ms" : "2min");
  }
}

}  // namespace

BENCHRUN_SUITE(AtLoad, suite) { add_deeds(suite, "AT_LOAD"); }
BENCHRUN_SUITE(AtSetup, suite) { add_deeds(suite, "AT_SETUP"); }
BENCHRUN_SUITE(AtExit, suite) { add_deeds(suite, "AT_EXIT"); }

BENCHRUN_SUITE(Plain, suite) {
  suite.add("work", [](Meddler&) { spend_ns(1000); });
  suite.add("idle", [] {});
  suite.add("spawns", [](Spawner&) { spend_ns(1000); });
}
