// Each call fails unless the caches were emptied after its data was last touched. Needs eviction_spy.so.
#include <benchrun/benchrun.hpp>

#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <thread>

#include "fake_time.hpp"

extern "C" [[gnu::weak, gnu::visibility("default")]] long evictions_so_far();

namespace {

struct Data {
  long touched_at = evictions_so_far();

  void use() {
    if (touched_at == evictions_so_far()) benchrun::fail("a warm call");
    touched_at = evictions_so_far();
    spend_ns(10 * microsecond);
  }
};

struct Refilled : Data {
  void setup_invocation() { touched_at = evictions_so_far(); }
};

struct Unmapper {
  std::atomic<bool> done{false};
  std::thread thread{[this] {
    constexpr std::size_t bytes = 256 << 10;
    while (!done) {
      munmap(mmap(nullptr, bytes, PROT_WRITE | PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
             bytes);
    }
  }};

  void teardown() {
    done = true;
    thread.join();
  }
};

}  // namespace

BENCHRUN_SUITE(Cold, suite) {
  suite.add("plain", [](Data& data) { data.use(); });
  suite.add("fixture", [](Refilled& data) { data.use(); });
  suite.add("fresh", benchrun::fresh([] { return Data(); }, [](Data& data) { data.use(); }));
  suite.add("polls", [](Data& data, benchrun::Control) { data.use(); });
}

BENCHRUN_SUITE(Other, suite) {
  suite.add("declared", [](Data& data, benchrun::RunInfo run) { run.cold() ? data.use() : void(); }).cold();
  suite.add("either", [] { spend_ns(10 * microsecond); });
  suite.add("unmaps", [](Unmapper&) {});
}
