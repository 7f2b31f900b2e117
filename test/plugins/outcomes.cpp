// Declares the benchmarks that OUTCOMES lists, as in "a=1000,b=fail,c=skip". A number is what a call costs
// under the fake clock. A benchmark whose name starts with "counted" counts one event in each call.
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>
#include <string>

#include "fake_time.hpp"

namespace {

struct Events {
  long events = 0;

  static void declare_counters(benchrun::Counters<Events>& counters) {
    counters.events("events", &Events::events);
  }
};

void act(const std::string& outcome) {
  if (outcome == "fail") std::abort();
  if (outcome == "skip") benchrun::skip("not here");
  if (outcome == "interrupt") {
    kill(getppid(), SIGINT);
    for (;;) pause();
  }
  spend_ns(std::atoll(outcome.c_str()));
}

}  // namespace

BENCHRUN_SUITE(S, suite) {
  const char* list = std::getenv("OUTCOMES");
  std::istringstream items(list != nullptr ? list : "a=1000");
  for (std::string name, outcome; std::getline(items, name, '=') && std::getline(items, outcome, ',');) {
    if (name.rfind("counted", 0) == 0) {
      suite.add(name.c_str(), [outcome](Events& state) {
        ++state.events;
        act(outcome);
      });
    } else {
      suite.add(name.c_str(), [outcome] { act(outcome); });
    }
  }
}
