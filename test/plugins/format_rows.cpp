// Rows that no sorting could put back in order: the values are in neither numeric nor alphabetic order.
#include <benchrun/benchrun.hpp>

BENCHRUN_SUITE(Rows, suite) {
  suite.param("size", {100, 9, 20, 3});
  suite.add("second", [] { benchrun::consume_cpu(20); });
  suite.add("first", [] { benchrun::consume_cpu(10); });
}
