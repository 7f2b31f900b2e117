// Benchmarks that say on standard error what the harness does with them. Each line starts with "@".
#include <benchrun/benchrun.hpp>

#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>

static_assert(sizeof(benchrun::Padded<char>) == 128 && alignof(benchrun::Padded<char>) == 128);

namespace {

void say(const std::string& line) { std::fprintf(stderr, "@%s\n", line.c_str()); }

struct Counts {
  long iterations = 0, iterations_ended = 0, invocations = 0, invocations_ended = 0, calls = 0;

  static void setup() { say("setup"); }
  void setup_iteration() { ++iterations; }
  void teardown_iteration() { ++iterations_ended; }
  void setup_invocation() { ++invocations; }
  void teardown_invocation() { ++invocations_ended; }
  void teardown() const {
    std::fprintf(stderr, "@counts %ld %ld %ld %ld %ld\n", iterations, iterations_ended, invocations,
                 invocations_ended, calls);
  }
};

template <char Name, class... Needs>
struct Link {
  static void setup(Needs&...) { say({'+', Name}); }
  static void setup_iteration() { say({'(', Name}); }
  static void setup_invocation() { say({'<', Name}); }
  static void teardown_invocation() { say({'>', Name}); }
  static void teardown_iteration() { say({')', Name}); }
  static void teardown() { say({'-', Name}); }
};
using Root = Link<'r'>;
using Middle = Link<'m', Root>;
using Leaf = Link<'l', Middle, Root>;

struct Everyone {
  static constexpr auto scope = benchrun::Scope::benchmark;
  std::atomic<int> users{0};
  void teardown() const { say("everyone " + std::to_string(users)); }
};

struct Team {
  static constexpr auto scope = benchrun::Scope::group;
};

struct Own {
  pid_t builder = gettid();
  static void setup(Everyone& everyone) { ++everyone.users; }
  static void teardown(Everyone& everyone) { everyone.users += 100; }
};

struct Unsupported {
  static void setup(Root&) { benchrun::skip("not on this machine"); }
};

struct Homely {
  pid_t builder = gettid();
  void teardown() const { say(builder == gettid() ? "home" : "away"); }
};

struct Court {
  static constexpr auto scope = benchrun::Scope::group;
  std::atomic<bool> ball{false};

  void hit(bool from, benchrun::Control control) {
    for (bool expected = from; !control.stopping() && !ball.compare_exchange_weak(expected, !from);)
      expected = from;
  }
};

void say_seat(const char* member, benchrun::ThreadInfo t, Team& team) {
  std::fprintf(stderr, "@seat %d/%d %s %d/%d %d/%d %d/%d %d/%d %p\n", t.index, t.count, member, t.group_index,
               t.group_count, t.index_in_group, t.count_in_group, t.member_index, t.member_count,
               t.index_in_member, t.count_in_member, static_cast<void*>(&team));
}

struct Serial {
  static inline int made = 0;
  int number = ++made;
};

}  // namespace

BENCHRUN_SUITE(Traced, suite) {
  suite.add("counts", [](Counts& counts) { ++counts.calls; });
  suite.add("order", [](Root&, Leaf&) { say("call"); });
  suite.add("skips", [](Unsupported&) { say("call"); });
  suite.add("skipsLate", [](Homely&, Everyone&, benchrun::ThreadInfo thread) {
    if (thread.index == 1) benchrun::skip("on second thoughts");
  });
  suite.add("scopes", [](Own& own) {
    std::fprintf(stderr, "@own %p %d\n", static_cast<void*>(&own), own.builder == gettid() ? 1 : 0);
  });
  suite.add("cpu", [](benchrun::ThreadInfo thread) {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    std::fprintf(stderr, "@cpu %d %d %d\n", thread.index, CPU_COUNT(&cpus), sched_getcpu());
  });
  suite
      .add("process",
           [](benchrun::RunInfo run) {
             void* block = std::malloc(20000);
             const char* word = std::getenv("WORD");
             std::fprintf(stderr, "@process %d %llu %zu %s %s\n", getpid(),
                          static_cast<unsigned long long>(run.seed()),
                          reinterpret_cast<std::size_t>(block) % 4096, std::getenv("TMPDIR"),
                          word != nullptr ? word : "-");
             std::free(block);
             for (const char* argument : benchrun::Args()) say(std::string("arg ") + argument);
           })
      .env("WORD", "declared");
  suite.add("settings", [](benchrun::RunInfo run) {
    std::fprintf(stderr, "@%s %d %d of %d x%d\n", run.name(), run.warming_up() ? 1 : 0, run.iteration(),
                 static_cast<int>(run.measurement().count), static_cast<int>(run.ops_per_invocation()));
  });
  suite
      .add("values",
           [](const benchrun::Params& params) {
             std::fprintf(stderr, "@%d %g %d [%s]\n", params.get<short>("whole"), params.get<double>("real"),
                          params.get<bool>("flag") ? 1 : 0, params.get<std::string>("text").c_str());
           })
      .param("whole", {1})
      .param("real", {0.1})
      .param("flag", {true})
      .param("text", {"a,b"});
  suite.add("mixes", [] {
    benchrun::mixed_warmup(
        200, [] { say("a"); }, [] { say("b"); }, [] { say("c"); });
  });
  suite.group("seats")
      .add("write", 2, [](benchrun::ThreadInfo thread, Team& team) { say_seat("write", thread, team); })
      .add("read", 1, [](benchrun::ThreadInfo thread, Team& team) { say_seat("read", thread, team); });
  suite.group("pingPong")
      .add("ping", 1, [](Court& court, benchrun::Control control) { court.hit(false, control); })
      .add("pong", 1, [](Court& court, benchrun::Control control) { court.hit(true, control); });
}

BENCHRUN_SUITE(Warm, suite) {
  suite.mode(benchrun::Mode::ss).forks(1).warmup_iterations(1);
  for (const std::string name : {"a", "b"}) {
    suite.add(name, [name](Serial& serial, benchrun::RunInfo run) {
      say(name + (run.warming_up() ? " warm " : " measured ") + std::to_string(serial.number));
    });
  }
  suite.warmup_path("miss", [](Serial& serial) { say("miss warm " + std::to_string(serial.number)); });
}
