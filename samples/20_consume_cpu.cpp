// To stand in for work, such as the time between two uses of a lock, call benchrun::consume_cpu. Its cost is
// linear in the tokens. An empty loop of your own is deleted.
//
//     benchrun 20_consume_cpu.so
//     => consumeCpu[tokens=1000] ~ 10 * consumeCpu[tokens=100]
//     => emptyLoop[tokens=1000] < 0.01 * consumeCpu[tokens=1000]
//     => emptyLoop warns at-baseline

#include <benchrun/benchrun.hpp>

namespace {

struct Work {
  std::uint64_t tokens = 0;
  void setup(const benchrun::Params& params) { tokens = params.get<std::uint64_t>("tokens"); }
};

}  // namespace

BENCHRUN_SUITE(ConsumeCpu, suite) {
  suite.param("tokens", {100, 1000});

  suite.add("emptyLoop", [](Work& work) {
    for (std::uint64_t i = 0; i < work.tokens; ++i) {
    }
  });
  suite.add("consumeCpu", [](Work& work) { benchrun::consume_cpu(work.tokens); });
}
