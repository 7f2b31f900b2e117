// Benchmarks whose scores are exact under the fake clock.
#include <algorithm>
#include <memory>
#include <vector>

#include "fake_time.hpp"

using namespace std::chrono_literals;

namespace {

struct SlowSetup {
  static void setup() { spend_ns(700 * millisecond); }
  static void setup_iteration() { spend_ns(90 * millisecond); }
  static void setup_invocation() { spend_ns(millisecond); }
  static void teardown_invocation() { spend_ns(millisecond); }
};

struct Lookups {
  long calls = 0;
  int hits = 0;
  double level = 0;

  static void declare_counters(benchrun::Counters<Lookups>& counters) {
    counters.events("calls", &Lookups::calls)
        .operations("hits", &Lookups::hits)
        .events("level", &Lookups::level);
  }
  void teardown_iteration() { level = 2.5; }
};

struct Cost {
  std::int64_t ns = 0;
  void setup(const benchrun::Params& params) {
    ns = params.get<int>("ns") * params.get<std::int64_t>("times");
  }
  void spend() const { spend_ns(ns); }
};

struct Input {
  static inline int alive = 0;
  bool used = false;

  Input() { ++alive; }
  Input(const Input&) = delete;
  ~Input() {
    --alive;
    spend_ns(7);
  }
};

struct Peak {
  int inputs = 0;
  static void declare_counters(benchrun::Counters<Peak>& counters) {
    counters.events("inputs", &Peak::inputs);
  }
};

struct Device {
  static void teardown_invocation(benchrun::ManualTime time) { time.add(40ns); }
};

struct FixedCost : Cost {
  void setup() { ns = 17; }
};

void spend_three() { spend_ns(3); }

template <class T>
void add_sized(benchrun::Suite& suite, const std::string& name) {
  suite.add("sized<" + name + ">", [] { spend_ns(sizeof(T)); });
}

}  // namespace

BENCHRUN_SUITE(Timed, suite) {
  suite.add("tenMs", [] { spend_ns(10 * millisecond); });
  suite.add("slowSetup", [](SlowSetup&) { spend_ns(20); });
  suite.add("tail", [calls = 0]() mutable { spend_ns(++calls % 100 == 0 ? 1000 : 100); });
  suite.add("counted", [](Lookups& lookups) {
    lookups.hits += ++lookups.calls % 4 == 0 ? 1 : 0;
    spend_ns(millisecond);
  });
  suite.add("bytes", [] { spend_ns(microsecond); }).bytes(4096).items([](benchrun::ThreadInfo thread) {
    return thread.count;
  });
  suite.add("manual", [](benchrun::ManualTime time) {
    spend_ns(millisecond);
    time.add(250ns);
  });
  suite.add<&Cost::spend>("params").param("times", {2, 1}).param("ns", {100, 30, 5});
  suite.add<spend_three>("function");
  add_sized<char>(suite, "char");
  add_sized<double>(suite, "double");

  suite
      .add("fresh", benchrun::fresh(
                        [](Cost& cost) {
                          cost.spend();
                          return Input();
                        },
                        [](Input& input, Peak& peak) {
                          if (input.used) benchrun::fail("an input was used twice");
                          input.used = true;
                          peak.inputs = std::max(peak.inputs, Input::alive);
                          spend_ns(20);
                        }))
      .param("ns", {1, 973, 1000000})
      .param("times", {1});

  suite.group("unequal")
      .add("quick", 1, [](Lookups& lookups) { ++lookups.calls, spend_ns(10 * millisecond); })
      .add("patient", 1, [](Peak& peak) { ++peak.inputs, spend_ns(100 * millisecond); });
}

BENCHRUN_SUITE(Indirect, suite) {
  suite.add("timedByFixture", [](Device&) { spend_ns(millisecond); });
  suite.add("polling", [](benchrun::Control, benchrun::ManualTime time) { time.add(23ns); });
  suite.add<FixedCost, &FixedCost::spend>("inherited");
}

BENCHRUN_SUITE(Layered, suite) {
  suite.add("fromSuite", [] { spend_ns(millisecond); });
  suite.add("own", [] { spend_ns(millisecond); })
      .iterations(3)
      .mode(benchrun::Mode::ss, benchrun::Mode::avgt)
      .param("kind", {"own"});
  suite.forks(2).iterations(2).time(1500us).warmup_iterations(0).mode(benchrun::Mode::thrpt);
  suite.time_unit(benchrun::TimeUnit::ms).param("kind", {"a", "b"});
}
