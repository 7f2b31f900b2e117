// A benchmark is a named lambda. What it returns counts as used.
//
//     benchrun 01_hello.so -f 3 -wi 5 -i 5
//     => log > 1

#include <benchrun/benchrun.hpp>

#include <cmath>
#include <string>

BENCHRUN_SUITE(Hello, suite) {
  suite.add("log", [] { return std::log(benchrun::opaque(42.0)); });
  suite.add("toString", [] { return std::to_string(benchrun::opaque(1234567)); });
}
