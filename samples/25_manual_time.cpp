// Sometimes the time that matters is not the call's: a GPU or a server reports its own. A body that takes
// ManualTime is scored by what it adds. Here a thread plays the device, and starting it dwarfs its job.
//
//     benchrun 25_manual_time.so
//     => deviceTime < 0.5 * wholeCall

#include <benchrun/benchrun.hpp>

#include <chrono>
#include <thread>

namespace {

std::chrono::nanoseconds run_on_device() {
  std::chrono::nanoseconds elapsed{};
  std::thread([&elapsed] {
    const auto start = std::chrono::steady_clock::now();
    benchrun::consume_cpu(1000);
    elapsed = std::chrono::steady_clock::now() - start;
  }).join();
  return elapsed;
}

}  // namespace

BENCHRUN_SUITE(ManualTime, suite) {
  suite.add("wholeCall", [] { return run_on_device(); });
  suite.add("deviceTime", [](benchrun::ManualTime time) { time.add(run_on_device()); });
}
