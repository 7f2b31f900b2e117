// One of each kind of row that a result file can hold.
#include <cmath>
#include <cstdio>

#include "fake_time.hpp"

namespace {

struct Counted {
  long hits = 0;
  double undefined = 0;
  double endless = 0;

  static void declare_counters(benchrun::Counters<Counted>& counters) {
    counters.operations("hits", &Counted::hits);
    counters.events("undefined", &Counted::undefined).events("endless", &Counted::endless);
  }
};

void spend_unevenly() {
  static int calls = 0;
  spend_ns((1 + calls++ % 3) * millisecond);
}

}  // namespace

BENCHRUN_SUITE(Mixed, suite) {
  using benchrun::Mode;
  suite.add<spend_unevenly>("modes").mode(Mode::thrpt, Mode::avgt, Mode::sample, Mode::ss);
  suite.add("counted", [](Counted& counted) {
    ++counted.hits;
    counted.undefined = NAN;
    counted.endless = INFINITY;
    spend_unevenly();
  });
  suite
      .add("prints",
           [] {
             std::puts("\"not JSON\",");
             spend_unevenly();
           })
      .param("text", {"=\"a\\b\"\n\x1b µ"});
  suite.add("fails", [] { benchrun::fail("out of luck"); });
  suite.add("skips", [] { benchrun::skip("not on this CPU"); });
}
