// Some things are decided once per process: addresses, hash seeds, and so the order of a hash table. One
// fork then gives a precise score that the next fork contradicts. A fixed seed only hides that: it repeats
// one arbitrary case. Use many forks, and read the fork error.
//
//     benchrun 16_run_to_run.so -f 20 -wi 1 -i 3
//     => fork_gap(seedPerProcess) > 2
//     => fork_gap(seedPerProcess) > fork_gap(fixedSeed)
//     => seedPerProcess warns forks-disagree

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

// Handlers are tried in the order of a seeded hash, until one accepts.
struct Handlers {
  std::vector<std::uint32_t> ids = random_numbers(2000);
  std::uint32_t wanted = ids.front();

  std::size_t dispatch() const {
    std::size_t tried = 0;
    while (ids[tried] != wanted) ++tried;
    return tried;
  }
};

struct FixedSeed : Handlers {
  void setup() { shuffle(ids, 1); }
};

struct SeedPerProcess : Handlers {
  void setup(benchrun::RunInfo run) { shuffle(ids, run.seed()); }
};

}  // namespace

BENCHRUN_SUITE(RunToRun, suite) {
  suite.add("fixedSeed", [](FixedSeed& handlers) { return handlers.dispatch(); });
  suite.add("seedPerProcess", [](SeedPerProcess& handlers) { return handlers.dispatch(); });
}
