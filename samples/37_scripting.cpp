// A program can drive benchrun: -p sets parameters, and -rf json -rff - prints results. The tile size of
// this transposition has a sweet spot, which 37_scripting.py finds by climbing towards it.
//
//     benchrun 37_scripting.so -p tile=1,8,1024
//     => transpose[tile=8] < 0.7 * transpose[tile=1]
//     => transpose[tile=8] < 0.7 * transpose[tile=1024]

#include <benchrun/benchrun.hpp>

#include <algorithm>

#include "support.hpp"

namespace {

struct Matrices {
  static constexpr std::size_t side = 1024;
  std::vector<std::uint32_t> from = random_numbers(side * side);
  std::vector<std::uint32_t> to = from;
  std::size_t tile = 0;

  void setup(const benchrun::Params& params) {
    tile = params.get<std::size_t>("tile");
    if (tile == 0) benchrun::fail("tile must be at least 1");
  }

  void transpose() {
    for (std::size_t top = 0; top < side; top += tile) {
      for (std::size_t left = 0; left < side; left += tile) transpose_tile(top, left);
    }
  }

  void transpose_tile(std::size_t top, std::size_t left) {
    for (std::size_t row = top; row < std::min(top + tile, side); ++row) {
      for (std::size_t column = left; column < std::min(left + tile, side); ++column) {
        to[column * side + row] = from[row * side + column];
      }
    }
  }
};

}  // namespace

BENCHRUN_SUITE(Scripting, suite) {
  suite.add<&Matrices::transpose>("transpose").param("tile", {8}).time_unit(benchrun::TimeUnit::us);
}
