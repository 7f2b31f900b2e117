// Regular data flatters code that branches. So does a short random input: the processor learns thousands of
// branches by heart when every call repeats them. Use data that is as long and as irregular as the real one.
//
//     benchrun 34_branch_prediction.so
//     => longRandom > 2 * regular
//     => longRandom > 2 * shortRandom

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

template <std::size_t Size, bool Regular>
struct Bits {
  std::vector<std::uint32_t> numbers = random_numbers(Size);

  void setup() {
    for (std::size_t i = 0; Regular && i < Size; ++i) numbers[i] = i < Size / 2;
  }

  // The Blackhole keeps this a real branch; the compiler could otherwise use a conditional move.
  void consume_odd() const {
    for (const std::uint32_t number : numbers) {
      if (number % 2 != 0) benchrun::Blackhole::consume(number);
    }
  }
};

template <std::size_t Size, bool Regular>
void add(benchrun::Suite& suite, const char* name) {
  suite.add<&Bits<Size, Regular>::consume_odd>(name).ops_per_invocation(Size);
}

}  // namespace

BENCHRUN_SUITE(BranchPrediction, suite) {
  add<200'000, true>(suite, "regular");
  add<500, false>(suite, "shortRandom");
  add<200'000, false>(suite, "longRandom");
}
