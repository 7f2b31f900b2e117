#pragma once

#include "model/measurement.hpp"
#include "os/machine.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {

// Finds out whether other work kept the threads of one match from running at the same time.
class CpuUse {
 public:
  // `start` and `end` are from before and after a pair that had all CPUs. Index 0 is the base.
  void add_pair(const std::array<const ForkMeasurement*, 2>& forks, const CpuTimes& start,
                const CpuTimes& end) {
    all_ns_ += end.all_ns - start.all_ns;
    other_work_ns_ += end.other_work_ns - start.other_work_ns;
    for (const std::size_t index : {0, 1}) {
      Side& side = sides_[index];
      for (const WindowReading& window : forks[index]->windows) {
        side.wall_ns += static_cast<double>(window.process_wall_ns);
        side.process_ns += static_cast<double>(window.process_cpu_ns);
        for (const ThreadReading& thread : window.threads) {
          side.harness_ns += static_cast<double>(thread.cpu_ns);
          side.wanted_ns += thread.blocked ? 0 : static_cast<double>(thread.wall_ns);
          side.given_ns += thread.blocked ? 0 : static_cast<double>(thread.cpu_ns);
          blocked_ = blocked_ || (thread.blocked && 2 * thread.cpu_ns < thread.wall_ns);
        }
      }
    }
  }

  // None unless threads lacked CPUs.
  Doubt doubt(int threads, int cpus) const {
    // With more threads than CPUs, waiting is its own doing, and has its own warning.
    if (threads > cpus || all_ns_ == 0) return {};
    const double other_work = cpus * other_work_ns_ / all_ns_;
    const auto lacked_cpus = [&](const Side& side) {
      if (threads > 1 && side.given_ns < (1 - least_share) * side.wanted_ns) return true;
      // How long other threads waited for a CPU is not known, only that none was left.
      const bool unknown = threads > 1 ? blocked_ : side.share_of_other_threads() > least_share;
      const double used = std::max<double>(threads, side.process_ns / side.wall_ns);
      return unknown && other_work > least_other_work && other_work + used > cpus - least_headroom;
    };
    if (std::ranges::none_of(sides_, lacked_cpus)) return {};

    // By itself, a side would still take the CPU time of a calling thread, and of all threads on all CPUs.
    const auto slowing = [&](const Side& side) {
      const double least_ns = std::max({side.harness_ns / threads, side.process_ns / cpus, 1.0});
      const bool only_waits =
          threads == 1 && side.share_of_other_threads() < least_share && side.wanted_ns == 0;
      return only_waits ? 1 : std::max(1.0, side.wall_ns / least_ns);
    };
    return {slowing(sides_[0]), slowing(sides_[1])};
  }

 private:
  static constexpr double least_share = 0.2;
  // In CPUs.
  static constexpr double least_other_work = 0.3;
  static constexpr double least_headroom = 0.5;

  struct Side {
    double wall_ns = 0;
    double process_ns = 0;
    double harness_ns = 0;  // on the threads that call the body
    double wanted_ns = 0;   // by those, in the windows in which they never waited
    double given_ns = 0;

    double share_of_other_threads() const {
      return process_ns > harness_ns ? 1 - harness_ns / process_ns : 0;
    }
  };

  std::array<Side, 2> sides_;
  bool blocked_ = false;
  double all_ns_ = 0;  // of all CPUs together
  double other_work_ns_ = 0;
};

}  // namespace benchrun::runner
