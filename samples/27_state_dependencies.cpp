// A fixture that takes another state depends on it: that one is set up first and torn down last. So each
// thread can take its connection from a shared pool once, and the pool's lock stays out of the score.
//
//     benchrun 27_state_dependencies.so -t 2
//     => borrowedPerCall > 2 * borrowedInSetup

#include <benchrun/benchrun.hpp>

#include <mutex>

#include "support.hpp"

namespace {

struct Pool {
  static constexpr auto scope = benchrun::Scope::benchmark;
  std::mutex mutex;
  std::vector<std::uint32_t> idle;

  void setup(benchrun::RunInfo run) { idle = random_numbers(run.threads()); }

  void teardown(benchrun::RunInfo run) const {
    if (idle.size() != static_cast<std::size_t>(run.threads())) benchrun::fail("a connection was lost");
  }
};

struct Connection {
  std::uint32_t id = 0;

  void setup(Pool& pool) {
    const std::lock_guard lock(pool.mutex);
    id = pool.idle.back();
    pool.idle.pop_back();
  }

  void teardown(Pool& pool) const {
    const std::lock_guard lock(pool.mutex);
    pool.idle.push_back(id);
  }
};

}  // namespace

BENCHRUN_SUITE(StateDependencies, suite) {
  suite.add("borrowedPerCall", [](Pool& pool) {
    Connection connection;
    connection.setup(pool);
    benchrun::Blackhole::consume(digest(connection.id));
    connection.teardown(pool);
  });
  suite.add("borrowedInSetup", [](Connection& connection) { return digest(connection.id); });
}
