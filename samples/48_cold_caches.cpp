// A benchmark repeats one call, so its data never leaves the caches. A program that makes the call now and
// then finds nothing there. With cold(), or --cold, the caches are emptied before each call, outside the
// clock. Warm, a list is not far behind an array. Cold, it waits for memory at every node, and the array does
// not.
//
//     benchrun 48_cold_caches.so
//     => coldList > 10 * warmList
//     => coldList > 10 * coldArray
//     => coldArray > warmArray
//     => coldArray may warn timer-bound

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

constexpr std::size_t length = 400;

struct Array {
  std::vector<std::uint32_t> numbers = random_numbers(length);
};

struct alignas(64) Node {
  const Node* next = nullptr;
  std::uint32_t number = 0;
};

// Linked in no order, as a list is after a while in use.
struct List {
  std::vector<Node> nodes{length};
  const Node* first = nullptr;

  void setup() {
    std::vector<Node*> order;
    for (Node& node : nodes) order.push_back(&node);
    shuffle(order);
    for (Node* node : order) node->next = std::exchange(first, node);
  }
};

std::uint64_t sum_array(Array& array) { return sum(array.numbers); }

std::uint64_t sum_list(List& list) {
  std::uint64_t total = 0;
  for (const Node* node = list.first; node != nullptr; node = node->next) total += node->number;
  return total;
}

}  // namespace

BENCHRUN_SUITE(ColdCaches, suite) {
  suite.add<sum_array>("warmArray");
  suite.add<sum_list>("warmList");
  suite.add<sum_array>("coldArray").cold();
  suite.add<sum_list>("coldList").cold();
}
