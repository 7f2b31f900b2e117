// Threads often play different parts. A group runs its members side by side, on states of group scope, and
// scores each. A reader measured alone never loses its cache line to a writer. -tg 1,3 gives three readers.
//
//     benchrun 28_groups.so
//     => together:read > 1.3 * readAlone
//     => readAlone may warn at-baseline
//     => together may warn at-baseline

#include <benchrun/benchrun.hpp>

#include <atomic>

namespace {

struct Counter {
  static constexpr auto scope = benchrun::Scope::group;
  std::atomic<long> value{0};

  long write() { return ++value; }
  long read() const { return value.load(); }
};

}  // namespace

BENCHRUN_SUITE(Groups, suite) {
  suite.group("readAlone").add<&Counter::read>("read", 1);
  suite.group("together").add<&Counter::write>("write", 1).add<&Counter::read>("read", 1);
}
