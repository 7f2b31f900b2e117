// Some code has no steady state: each insertion makes the next one dearer, so a timed score depends on how
// long you measure. Time a fixed amount of work instead: one shot of 5,000 calls, from an empty vector.
//
//     benchrun 13_batch_size.so -wi 1 -w 5ms -r 5ms
//     => growing warns not-steady
//
//     benchrun 13_batch_size.so -wi 1 -w 80ms -r 80ms
//     => score(growing) > 1.5 * score(growing@1)
//     => growing warns not-steady
//     => fixedBatch ~ fixedBatch@1

#include <benchrun/benchrun.hpp>

#include <vector>

namespace {

struct Growing {
  std::vector<int> items;
  void insert() { items.insert(items.begin() + items.size() / 2, 1); }
};

struct Emptied : Growing {
  void setup_iteration() { items.clear(); }
};

}  // namespace

BENCHRUN_SUITE(BatchSize, suite) {
  suite.add("growing", [](Growing& list) { list.insert(); });

  suite.add("fixedBatch", [](Emptied& list) { list.insert(); })
      .mode(benchrun::Mode::ss)
      .batch_size(5000)
      .warmup_batch_size(5000)
      .forks(20)
      .warmup_iterations(3)
      .iterations(10);
}
