// Four views of the same code. avgt is time per call, and thrpt its inverse. sample times single calls and
// gives percentiles. ss times one call, cold. Here every 50th call is 100 times slower: a mean hides that.
//
//     benchrun 02_modes.so -bm all -tu us
//     => append[mode=thrpt] ~ 1 / append[mode=avgt]
//     => score(append[mode=sample]) ~ append[mode=avgt]
//     => append[mode=sample]:p0.99 > 20 * append[mode=sample]:p0.50
//     => append[mode=ss] < append[mode=avgt]

#include <benchrun/benchrun.hpp>

namespace {

struct Journal {
  int entries = 0;

  void append() {
    const bool flush = ++entries % 50 == 0;
    benchrun::consume_cpu(flush ? 100'000 : 1'000);
  }
};

}  // namespace

BENCHRUN_SUITE(Modes, suite) {
  suite.add("append", [](Journal& journal) { journal.append(); });
}
