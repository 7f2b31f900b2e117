// A sort destroys its input: from the second call on, it measures sorted data. Copying in the body times
// the copy, which matters for small inputs. benchrun::fresh makes an input for each call, outside the clock.
//
//     benchrun 12_fresh_inputs.so
//     => reused[size=256] < 0.1 * fresh[size=256]
//     => copiedInBody[size=256] ~ fresh[size=256]
//     => copiedInBody[size=2] > 2 * fresh[size=2]

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

using Numbers = std::vector<std::uint32_t>;

struct Unsorted {
  Numbers numbers;
  void setup(const benchrun::Params& params) { numbers = random_numbers(params.get<std::size_t>("size")); }
};

[[gnu::noinline]] void insertion_sort(Numbers& numbers) {
  for (std::size_t next = 1; next < numbers.size(); ++next) {
    const std::uint32_t number = numbers[next];
    std::size_t place = next;
    for (; place > 0 && numbers[place - 1] > number; --place) numbers[place] = numbers[place - 1];
    numbers[place] = number;
  }
}

}  // namespace

BENCHRUN_SUITE(FreshInputs, suite) {
  suite.param("size", {2, 256});

  suite.add("reused", [](Unsorted& input) { insertion_sort(input.numbers); });
  suite.add("copiedInBody", [](Unsorted& input) {
    Numbers copy = input.numbers;
    insertion_sort(copy);
    return copy;
  });
  suite.add("fresh", benchrun::fresh([](Unsorted& input) { return input.numbers; },
                                     [](Numbers& numbers) { insertion_sort(numbers); }));
}
