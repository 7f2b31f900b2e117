// Data lives in a state: any default-constructible type, which a body asks for by reference. Each thread
// gets its own, unless the type's scope says otherwise. Choose the scope that production has: sharing costs.
//
//     benchrun 03_states.so -t 2
//     => shared > 1.5 * perThread
//
// The command line can change a scope:
//
//     benchrun 03_states.so States.shared -t 2 --scope SharedCounter=thread
//     => shared ~ perThread@1

#include <benchrun/benchrun.hpp>

#include <atomic>

namespace {

struct OwnCounter {
  std::atomic<long> value{0};
};

struct SharedCounter {
  static constexpr auto scope = benchrun::Scope::benchmark;
  std::atomic<long> value{0};
};

}  // namespace

BENCHRUN_SUITE(States, suite) {
  suite.add("perThread", [](OwnCounter& counter) { return ++counter.value; });
  suite.add("shared", [](SharedCounter& counter) { return ++counter.value; });
}
