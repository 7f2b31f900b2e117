// Rivals whose costs are known, for ratios, order and --precision.
#include <cstdint>

#include "fake_time.hpp"

namespace {

struct Sized {
  std::int64_t size = 0;

  void setup(benchrun::Params params) { size = params.get<std::int64_t>("size"); }
};

template <std::int64_t Ns>
void spend() {
  spend_ns(Ns);
}

// Evenly between 90 and 110 µs, by the fork's seed.
void vary(benchrun::RunInfo run) { spend_ns(90 * microsecond + run.seed() % (20 * microsecond)); }

}  // namespace

BENCHRUN_SUITE(Maps, suite) {
  suite.param("size", {1000, 10});
  suite.add("tree", [](Sized& map) { spend_ns(7400 * map.size); });
  suite.add("std", [](Sized& map) { spend_ns(1000 * map.size); }).baseline();
  suite.add("flat", [](Sized& map) { spend_ns(500 * map.size); }).items(1000).bytes(8000);
}

// Named as Google Benchmark would.
BENCHRUN_SUITE(BM, suite) {
  suite.add<spend<8000>>("Copy/8");
  suite.add<spend<64000>>("Copy/64");
  suite.add<spend<512000>>("Copy/512");
  suite.add<spend<4000>>("CopyFast/size:8");
  suite.add<spend<16000>>("CopyFast/size:64");
  suite.add<spend<64000>>("CopyFast/size:512");
}

BENCHRUN_SUITE(Forks, suite) {
  suite.add<spend<100000>>("steady");
  suite.add<vary>("varying");
}
