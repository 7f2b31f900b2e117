// A score cannot tell whether the calls did what you meant. Counters can: here, nine lookups in ten miss.
// A counter of operations is scored like the benchmark; a counter of events is a plain total.
//
//     benchrun 23_counters.so -bm thrpt
//     => lookup:misses = 9 * lookup:hits
//     => lookup:misses = 0.9 * score(lookup)
//     => lookup:jackpots > 0

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

struct Outcomes {
  long hits = 0;
  long misses = 0;
  long jackpots = 0;

  static void declare_counters(benchrun::Counters<Outcomes>& counters) {
    counters.operations("hits", &Outcomes::hits).operations("misses", &Outcomes::misses);
    counters.events("jackpots", &Outcomes::jackpots);
  }
};

struct Keys {
  std::uint64_t next = 0;
};

}  // namespace

BENCHRUN_SUITE(Counters, suite) {
  suite.add("lookup", [](Keys& keys, Outcomes& outcomes) {
    const std::uint64_t key = scramble(keys.next++);
    ++(key % 10 == 0 ? outcomes.hits : outcomes.misses);
    if (key % 100'000 == 0) ++outcomes.jackpots;
  });
}
