#include <benchrun/benchrun.hpp>

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <thread>
#include <vector>

namespace {

using benchrun::opaque;

void churn() {
  for (int i = 0; i < 1000; ++i) std::free(opaque(std::malloc(100)));
}

struct Busy {
  void setup() { churn(); }
  void setup_iteration() { churn(); }
  void teardown_iteration() { churn(); }
};

struct Collector {
  std::unique_ptr<char[]> left;
  void setup_invocation() { churn(); }
  void teardown_invocation() { left.reset(); }
};

struct alignas(128) Wide {
  char bytes[128];
};

// Allocates 64 bytes on a thread of its own for each request.
struct Server {
  std::atomic<bool> asked{false};
  std::atomic<bool> closing{false};
  std::thread thread;

  void setup() {
    thread = std::thread([this] {
      for (; !closing; std::this_thread::yield()) {
        if (!asked) continue;
        std::free(opaque(std::malloc(64)));
        asked = false;
      }
    });
  }
  void teardown() {
    closing = true;
    thread.join();
  }
};

}  // namespace

BENCHRUN_SUITE(Heap, suite) {
  suite.add("nothing", [](Busy&) { return opaque(1); });
  suite.add("vector", [](Busy&) { return std::vector<char>(64); });
  suite.add("removed", [] { std::free(std::malloc(64)); });
  suite.add("freshInput", benchrun::fresh([] { return std::vector<char>(500); },
                                          [](std::vector<char>& input) { return input[0]; }));
  suite.add("freedByFixture", [](Collector& c) { c.left = std::make_unique<char[]>(64); });
  suite.add("insideLibc", [] { std::free(opaque(strdup(opaque(&"seven.."[0])))); });
  suite.add("refused", [] { std::free(opaque(std::malloc(opaque(SIZE_MAX / 2)))); });
  suite.add("throws", [] {
    try {
      ::operator delete(opaque(::operator new(opaque(SIZE_MAX / 2))));
    } catch (const std::bad_alloc&) {
      return;
    }
    std::abort();
  });
  suite.add("everyNew", [] {
    delete opaque(new long);
    delete[] opaque(new long[2]);
    delete opaque(new (std::nothrow) long);
    delete opaque(new Wide);
    delete[] opaque(new (std::nothrow) Wide[2]);
  });
  suite.add("everyMalloc", [] {
    std::free(opaque(std::realloc(opaque(std::calloc(2, 8)), 32)));
    std::free(opaque(reallocarray(nullptr, 4, 16)));
    std::free(opaque(std::aligned_alloc(64, 128)));
    std::free(opaque(memalign(64, 256)));
    std::free(opaque(valloc(512)));
    if (void* block = nullptr; posix_memalign(&block, 64, 1024) == 0) std::free(opaque(block));
  });
  suite.add("ownThread", [](Server& server) {
    for (server.asked = true; server.asked;) std::this_thread::yield();
  });
  suite.add("twoAtOnce", [] {
    const std::vector<char> first(4000);
    const std::vector<char> second(6000);
    benchrun::Blackhole::consume(first);
    benchrun::Blackhole::consume(second);
  });
}
