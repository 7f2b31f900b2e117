// The same instructions can take very different times. The processor's counters say why.
//
//     benchrun 42_profiler_perfnorm.so -prof perfnorm
//     => scattered > 3 * inOrder
//
// Both follow one link per call. Expect equal `instructions`, but for `scattered` a cache miss on most calls
// and a far lower IPC. Many virtual machines have no such counters: there you get task-clock and page-faults,
// and a note that names the missing ones.

#include <benchrun/benchrun.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace {

// One ring through 16 MiB.
template <bool Scattered>
struct Ring {
  std::vector<std::uint32_t> next = std::vector<std::uint32_t>(1 << 22);
  std::uint32_t at = 0;

  void setup() {
    std::vector<std::uint32_t> order(next.size());
    std::iota(order.begin(), order.end(), 0);
    if (Scattered) std::shuffle(order.begin(), order.end(), std::mt19937(1));
    for (std::size_t i = 0; i < order.size(); ++i) next[order[i]] = order[(i + 1) % order.size()];
  }
  std::uint32_t step() { return at = next[at]; }
};

}  // namespace

BENCHRUN_SUITE(Perfnorm, suite) {
  suite.add("inOrder", [](Ring<false>& ring) { return ring.step(); });
  suite.add("scattered", [](Ring<true>& ring) { return ring.step(); });
}
