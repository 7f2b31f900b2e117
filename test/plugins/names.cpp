// Names that trip up filters.
#include <benchrun/benchrun.hpp>

BENCHRUN_SUITE(Name, suite) {
  suite.mode(benchrun::Mode::ss).forks(1);
  for (const char* name : {"sort", "sortStable", "map<int, int>", "operator+(a)", "a[0", "line\nbreak"}) {
    suite.add(name, [] {});
  }
  suite.add("sized", [] {}).param("size", {1, 20}).param("kind", {"x"});
}
