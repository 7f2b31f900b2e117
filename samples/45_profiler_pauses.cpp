// A slow call is either the code's fault or the machine's. A thread that only sleeps and wakes tells which.
//
//     benchrun 45_profiler_pauses.so -prof pauses
//     => hiccup:p1.00 > 4900000
//
// `steady` does the same work on every call, so a long tail in its percentiles comes from the machine, and
// pauses.max is then of the same order. `hiccup` waits 5 ms on every 2,000th call: its tail is long even when
// there are no pauses. Run it again beside a large build, and watch pauses.count grow.

#include <benchrun/benchrun.hpp>

#include <chrono>
#include <thread>

namespace {

struct Calls {
  int made = 0;
};

}  // namespace

BENCHRUN_SUITE(Pauses, suite) {
  suite.mode(benchrun::Mode::sample);
  suite.add("steady", [] { benchrun::consume_cpu(5000); });
  suite.add("hiccup", [](Calls& calls) {
    benchrun::consume_cpu(5000);
    if (++calls.made % 2000 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  });
}
