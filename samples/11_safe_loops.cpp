// To go through a data set you do need a loop. Keeping only the last result lets the compiler skip the
// others, and adding results up lets it work on several at once. Consume each one.
//
//     benchrun 11_safe_loops.so
//     => keepLast[size=4096] < 3 * keepLast[size=32]
//     => keepLast[size=4096] may warn flat-size
//     => keepLast may warn at-baseline
//     => accumulate[size=4096] < 0.8 * consumeEach[size=4096]
//     => consumeEach[size=4096] ~ 128 * consumeEach[size=32]

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

struct Blocks {
  static constexpr std::size_t block = 32;
  std::vector<std::uint8_t> bytes;

  void setup(const benchrun::Params& params) {
    const auto size = params.get<std::size_t>("size");
    if (size % block != 0) benchrun::fail("size must be a multiple of 32");
    for (const std::uint32_t number : random_numbers(size)) bytes.push_back(number % 128);
  }

  template <class Use>
  void each_upper_case(Use use) const {
    const std::uint8_t* const end = bytes.data() + bytes.size();
    for (const std::uint8_t* first = bytes.data(); first != end; first += block) {
      for (std::size_t i = 0; i < block; ++i) use(upper_case(first[i]));
    }
  }

  static std::uint8_t upper_case(std::uint8_t letter) {
    return letter - (static_cast<std::uint8_t>(letter - 'a') < 26) * 32;
  }
};

}  // namespace

BENCHRUN_SUITE(SafeLoops, suite) {
  suite.param("size", {32, 4096});

  suite.add("keepLast", [](Blocks& blocks) {
    std::uint8_t last = 0;
    for (const std::uint8_t letter : blocks.bytes) last = Blocks::upper_case(letter);
    return last;
  });
  suite.add("accumulate", [](Blocks& blocks) {
    std::uint8_t total = 0;
    blocks.each_upper_case([&total](std::uint8_t letter) { total += letter; });
    return total;
  });
  suite.add("consumeEach", [](Blocks& blocks) {
    blocks.each_upper_case([](std::uint8_t letter) { benchrun::Blackhole::consume(letter); });
  });
}
