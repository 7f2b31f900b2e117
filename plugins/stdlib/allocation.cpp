// The allocator under three patterns of use, with blocks of `size` bytes. Try --preload, and -t.

#include <memory>

#include "keys.hpp"

namespace {

using Block = std::unique_ptr<char[]>;

// Writes a byte, as any user of the memory would.
Block allocate(std::size_t bytes) {
  Block block(new char[bytes]);
  block[0] = 1;
  benchrun::Blackhole::consume(block.get());
  return block;
}

struct Heap {
  static constexpr std::size_t count = 1024;
  Block blocks[count];
};

// Replaces a random live block by one of a random size, up to `size`.
struct Churn {
  struct Step {
    std::uint32_t slot;
    std::uint32_t bytes;
  };
  Cycle<Step> steps;

  void setup(Keys& keys, Heap& heap) {
    const auto some_size = [&keys] { return static_cast<std::uint32_t>(1 + keys.next() % keys.size()); };
    for (Block& block : heap.blocks) block = allocate(some_size());
    steps.fill([&] { return Step{static_cast<std::uint32_t>(keys.next() % Heap::count), some_size()}; });
  }

  void replace(Heap& heap) {
    const Step step = steps.next();
    heap.blocks[step.slot] = allocate(step.bytes);
  }
};

void burst(Keys& keys, Heap& heap) {
  for (Block& block : heap.blocks) block = allocate(keys.size());
  for (Block& block : heap.blocks) block.reset();
}

}  // namespace

BENCHRUN_SUITE(Allocation, suite) {
  suite.param("size", {32, 1024, 65'536});

  suite.add("oneAtATime", [](Keys& keys) { allocate(keys.size()); });
  suite.add<burst>("burst").ops_per_invocation(Heap::count);
  suite.add<&Churn::replace>("churn");
}
