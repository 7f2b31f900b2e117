// Two threads that write different variables still fight if these share a cache line. benchrun pads whole
// states; within one, use benchrun::Padded. The effect needs two cores: two hardware threads of one core
// share their cache, so pin to separate cores if the scores come out close.
//
//     benchrun 33_false_sharing.so
//     => adjacent > 1.5 * padded

#include <benchrun/benchrun.hpp>

#include <atomic>

namespace {

struct Adjacent {
  static constexpr auto scope = benchrun::Scope::group;
  std::atomic<long> left{0};
  std::atomic<long> right{0};
};

struct Apart {
  static constexpr auto scope = benchrun::Scope::group;
  benchrun::Padded<std::atomic<long>> left;
  benchrun::Padded<std::atomic<long>> right;
};

}  // namespace

BENCHRUN_SUITE(FalseSharing, suite) {
  suite.group("adjacent")
      .add("left", 1, [](Adjacent& counters) { ++counters.left; })
      .add("right", 1, [](Adjacent& counters) { ++counters.right; });
  suite.group("padded")
      .add("left", 1, [](Apart& counters) { ++*counters.left; })
      .add("right", 1, [](Apart& counters) { ++*counters.right; });
}
