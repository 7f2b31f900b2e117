// Building (and freeing), walking and searching containers of `size` random numbers.

#include <algorithm>
#include <deque>
#include <list>
#include <numeric>
#include <set>
#include <string>
#include <unordered_set>

#include "keys.hpp"

namespace {

using Key = std::uint32_t;

template <class Container>
Container built_from(const std::vector<Key>& keys) {
  Container container;
  for (const Key key : keys) container.insert(container.end(), key);
  return container;
}

template <class Container>
struct Filled {
  Container container;
  Cycle<Key> present;

  void setup(Keys& keys) {
    const std::vector<Key> drawn = keys.draw();
    container = built_from<Container>(drawn);
    present.fill([&] { return drawn[keys.next() % drawn.size()]; });
  }
};

struct Sorted : Filled<std::vector<Key>> {
  void setup(Keys& keys) {
    Filled::setup(keys);
    std::sort(container.begin(), container.end());
  }
};

template <class Container>
void add_container(benchrun::Suite& suite, const std::string& name) {
  const auto build = [](std::vector<Key>& keys) { return built_from<Container>(keys); };
  const auto walk = [](Filled<Container>& filled) {
    return std::accumulate(filled.container.begin(), filled.container.end(), Key{0});
  };
  suite.add(name + ".build", benchrun::fresh(draw_keys, build)).items(size_of_keys);
  suite.add(name + ".walk", walk).items(size_of_keys);
}

template <class Set>
void add_set(benchrun::Suite& suite, const std::string& name) {
  add_container<Set>(suite, name);
  suite.add(name + ".find", [](Filled<Set>& set) { return *set.container.find(set.present.next()); });
}

}  // namespace

BENCHRUN_SUITE(Containers, suite) {
  suite.param("size", {100, 100'000});

  add_container<std::vector<Key>>(suite, "vector");
  add_container<std::deque<Key>>(suite, "deque");
  add_container<std::list<Key>>(suite, "list");
  add_set<std::set<Key>>(suite, "set");
  add_set<std::unordered_set<Key>>(suite, "unorderedSet");
  suite.add("sortedVector.find", [](Sorted& sorted) {
    return *std::lower_bound(sorted.container.begin(), sorted.container.end(), sorted.present.next());
  });
}
