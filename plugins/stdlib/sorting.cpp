// Sorting `size` numbers; every call gets new ones.

#include <algorithm>
#include <string>

#include "keys.hpp"

namespace {

using Numbers = std::vector<std::uint32_t>;

struct Inputs {
  std::string order;

  void setup(const benchrun::Params& params) { order = params.get("order"); }

  Numbers make(Keys& keys) const {
    Numbers numbers = keys.draw();
    if (order == "ascending") {
      std::sort(numbers.begin(), numbers.end());
    } else if (order == "descending") {
      std::sort(numbers.begin(), numbers.end());
      std::reverse(numbers.begin(), numbers.end());
    } else if (order == "fewValues") {
      for (std::uint32_t& number : numbers) number %= 8;
    } else if (order != "random") {
      benchrun::fail("order must be random, ascending, descending or fewValues");
    }
    return numbers;
  }
};

template <class Body>
benchrun::Benchmark& add(benchrun::Suite& suite, const char* name, Body body) {
  return suite.add(name, benchrun::fresh([](Inputs& inputs, Keys& keys) { return inputs.make(keys); }, body));
}

}  // namespace

BENCHRUN_SUITE(Sorting, suite) {
  suite.param("size", {100, 100'000}).param("order", {"random"}).items(size_of_keys);

  add(suite, "sort", [](Numbers& numbers) {
    std::sort(numbers.begin(), numbers.end());
  }).param("order", {"random", "ascending", "descending", "fewValues"});
  add(suite, "stableSort", [](Numbers& numbers) { std::stable_sort(numbers.begin(), numbers.end()); });
  add(suite, "median", [](Numbers& numbers) {
    std::nth_element(numbers.begin(), numbers.begin() + numbers.size() / 2, numbers.end());
  });
}
