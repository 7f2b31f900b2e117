// One input tells one story. Parameters give a run for each combination of their values, and -p replaces
// the values. Read them in a state's setup: a lookup in the body is timed, and earns a warning.
//
//     benchrun 04_parameters.so
//     => find[size=10000,key=absent] > 100 * find[size=10,key=absent]
//     => find[size=10000,key=first] ~ find[size=10,key=first]
//     => find[key=first] may warn flat-size
//     => lookupInBody > 2 * find[size=10,key=absent]
//     => lookupInBody warns timed-param-lookup
//
//     benchrun 04_parameters.so Parameters.find -p size=20000 -p key=absent
//     => find ~ 2 * find[size=10000,key=absent]@1

#include <benchrun/benchrun.hpp>

#include <algorithm>

#include "support.hpp"

namespace {

struct Search {
  std::vector<std::uint32_t> numbers;
  std::uint32_t key = 0;

  void setup(const benchrun::Params& params) {
    numbers = random_numbers(params.get<std::size_t>("size"));
    if (params.get("key") == "first") key = numbers.at(0);
  }

  auto find(std::size_t size) const { return std::find(numbers.data(), numbers.data() + size, key); }
};

}  // namespace

BENCHRUN_SUITE(Parameters, suite) {
  suite.param("size", {10, 10'000}).param("key", {"first", "absent"});

  suite.add("find", [](Search& search) { return search.find(search.numbers.size()); });

  suite
      .add("lookupInBody",
           [](Search& search, benchrun::Params params) {
             return search.find(params.get<std::size_t>("size"));
           })
      .param("size", {10})
      .param("key", {"absent"});
}
