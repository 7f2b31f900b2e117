// The order of access can matter more than the work. Going along a matrix's rows uses every byte of each
// cache line; going down its columns fetches a line for every element.
//
//     benchrun 35_cache_access.so
//     => byColumns > 2 * byRows

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

constexpr std::size_t side = 1024;

struct Matrix {
  std::vector<std::uint32_t> cells = random_numbers(side * side);
};

// Consuming each cell also stops the compiler from swapping the loops.
template <std::size_t OuterStep, std::size_t InnerStep>
void visit(Matrix& matrix) {
  const std::uint32_t* cells = matrix.cells.data();
  for (std::size_t outer = 0; outer < side; ++outer) {
    for (std::size_t inner = 0; inner < side; ++inner) {
      benchrun::Blackhole::consume(cells[outer * OuterStep + inner * InnerStep]);
    }
  }
}

}  // namespace

BENCHRUN_SUITE(CacheAccess, suite) {
  suite.ops_per_invocation(side * side);
  suite.add<visit<side, 1>>("byRows");
  suite.add<visit<1, side>>("byColumns");
}
