// Time changes from run to run, and with the load on the machine. A count of instructions does not, so it can
// hold a limit to the last instruction. Valgrind makes it, and needs no hardware counters.
//
//     benchrun 46_profiler_icount.so -prof icount
//     => twice:icount.norm = 2 * inOrder:icount.norm
//     => shuffled:icount.norm = inOrder:icount.norm
//     => shuffled > 2 * inOrder
//
// `twice` does double the work, and the report puts all of it in follow(). But a count is not a time.
// `shuffled` runs the very same instructions as `inOrder`, and is many times slower, because each step waits
// for memory. Use counts to explain a verdict and to guard against more work, and times to know the speed.

#include <benchrun/benchrun.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace {

// Each entry holds the index of the next, and all form one cycle.
template <bool shuffle>
struct Chain {
  std::vector<std::uint32_t> next = std::vector<std::uint32_t>(1 << 20);
  std::uint32_t at = 0;

  void setup() {
    std::vector<std::uint32_t> order(next.size());
    std::iota(order.begin(), order.end(), 0);
    if (shuffle) std::shuffle(order.begin(), order.end(), std::mt19937(1));
    for (std::size_t i = 0; i < order.size(); ++i) next[order[i]] = order[(i + 1) % order.size()];
  }
};

[[gnu::noinline]] std::uint32_t follow(const std::vector<std::uint32_t>& next, std::uint32_t at) {
  for (int step = 0; step < 1000; ++step) at = next[at];
  return at;
}

}  // namespace

BENCHRUN_SUITE(Counts, suite) {
  suite.add("inOrder", [](Chain<false>& chain) { chain.at = follow(chain.next, chain.at); });
  suite.add("twice",
            [](Chain<false>& chain) { chain.at = follow(chain.next, follow(chain.next, chain.at)); });
  suite.add("shuffled", [](Chain<true>& chain) { chain.at = follow(chain.next, chain.at); });
}
