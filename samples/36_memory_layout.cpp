// The same sum over the same numbers, laid out in three ways. Objects that a setup allocates one after
// another lie in order, and the processor fetches them ahead; in a program that has run a while, they do not.
//
//     benchrun 36_memory_layout.so
//     => pointersInOrder > 1.2 * values
//     => pointersShuffled > 1.3 * pointersInOrder

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

constexpr std::size_t count = 500'000;

struct Values {
  std::vector<std::uint32_t> numbers = random_numbers(count);
};

template <bool Shuffled>
struct Pointers {
  struct alignas(64) Object {
    std::uint32_t number;
  };
  std::vector<Object> heap;
  std::vector<const Object*> pointers;

  void setup() {
    heap.reserve(count);
    for (const std::uint32_t number : random_numbers(count))
      pointers.push_back(&heap.emplace_back(Object{number}));
    if (Shuffled) shuffle(pointers);
  }

  std::uint64_t total() const {
    std::uint64_t total = 0;
    for (const Object* object : pointers) total += object->number;
    return total;
  }
};

}  // namespace

BENCHRUN_SUITE(MemoryLayout, suite) {
  suite.ops_per_invocation(count);
  suite.add("values", [](Values& values) { return sum(values.numbers); });
  suite.add<&Pointers<false>::total>("pointersInOrder");
  suite.add<&Pointers<true>::total>("pointersShuffled");
}
