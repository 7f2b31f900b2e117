// How long a write on one CPU takes to be seen on another. --pin A,B chooses the CPUs.

#include <benchrun/benchrun.hpp>

#include <sched.h>

#include <atomic>

namespace {

struct Court {
  static constexpr auto scope = benchrun::Scope::group;
  benchrun::Padded<std::atomic<int>> turn;
  std::atomic<int> taken_cpu{-1};
};

// Keeps a thread on one CPU: of those that it may use, the one at its own index.
struct Seat {
  void setup(Court& court, benchrun::ThreadInfo thread) {
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) benchrun::skip("cannot read the CPU affinity");
    int cpu = -1;
    for (int left = thread.index % CPU_COUNT(&cpus); left >= 0;) {
      ++cpu;
      if (CPU_ISSET(cpu, &cpus)) --left;
    }
    if (court.taken_cpu.exchange(cpu) == cpu) benchrun::skip("needs two CPUs");
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) != 0) benchrun::skip("cannot pin a thread");
  }
};

// A body that takes Control is timed call by call, so a call holds many trips.
constexpr int round_trips = 100;

template <int Side>
void rally(Court& court, Seat&, benchrun::Control control) {
  for (int trip = 0; trip < round_trips; ++trip) {
    while (court.turn->load(std::memory_order_acquire) != Side) {
      if (control.stopping()) return;
    }
    court.turn->store(1 - Side, std::memory_order_release);
  }
}

}  // namespace

BENCHRUN_SUITE(Cores, suite) {
  suite.group("oneWay").add<rally<0>>("ping", 1).add<rally<1>>("pong", 1).ops_per_invocation(2 * round_trips);
}
