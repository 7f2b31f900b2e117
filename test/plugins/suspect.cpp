// Benchmarks that earn a warning under the fake clock, beside ones that must not.
#include <fcntl.h>

#include "fake_time.hpp"

namespace {

struct Size {
  int value = 0;
  void setup(const benchrun::Params& params) { value = params.get<int>("size"); }
};

struct Luck {
  std::int64_t ns = open("lucky-fork", O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0 ? 10'000 : 20'000;
};

}  // namespace

BENCHRUN_SUITE(Suspect, suite) {
  suite.add("steady", [] { spend_ns(10'000); });
  suite.add("grows", [](benchrun::RunInfo run) { spend_ns(10'000 + 2'000 * run.iteration()); });
  suite.add("coldStart", [](benchrun::RunInfo run) { spend_ns(run.iteration() == 0 ? 30'000 : 10'000); });
  suite.add("wobbles", [](benchrun::RunInfo run) { spend_ns(run.iteration() % 2 == 0 ? 12'000 : 10'000); });
  suite.add("lucky", [](Luck& luck) { spend_ns(luck.ns); });
  suite.add("robbed", [] {
    spend_ns(5'000);
    fake_clock_steal(5'000);
  });
  suite.add("tiny", [] { spend_ns(20); });
  suite.add("looksUp", [](benchrun::Params params) { spend_ns(params.get<int>("ns")); }).param("ns", {500});
  suite.add("flat", [](Size&) { spend_ns(10'000); }).param("size", {10, 10000}).items([](Size& size) {
    return size.value;
  });
  suite.add("lookup", [](Size&) { spend_ns(10'000); }).param("size", {10, 10000});
}
