// Benchmarks in one process leave traces for each other. Here the second one leaves holes all over the heap,
// so the third one's list is scattered, and it is slower than the first, which is the very same code.
//
//     benchrun 15_forks.so -f 0 --order sequential
//     => step3Walk > 2 * step1Walk
//     => step1Walk warns not-forked
//     => step2Churn warns not-forked
//     => step3Walk warns not-forked
//
// With forks, which is the default, each starts in a fresh process.
//
//     benchrun 15_forks.so
//     => step3Walk ~ step1Walk

#include <benchrun/benchrun.hpp>

#include <forward_list>

#include "support.hpp"

namespace {

constexpr std::size_t node_count = 50'000;
using List = std::forward_list<long>;

struct Walk {
  List list = List(node_count, 1);

  long total() const {
    long total = 0;
    for (const long value : list) total += value;
    return total;
  }
};

// A cache that lives as long as the process, and has lost half of its entries in no particular order.
struct Churn {
  static inline std::vector<List> cache;

  void setup() {
    cache.assign(4 * node_count, List(1));
    shuffle(cache);
    cache.resize(2 * node_count);
  }

  std::size_t next = 0;
  long read() { return cache[next++ % cache.size()].front(); }
};

}  // namespace

BENCHRUN_SUITE(Forks, suite) {
  suite.add<&Walk::total>("step1Walk");
  suite.add<&Churn::read>("step2Churn");
  suite.add<&Walk::total>("step3Walk");
}
