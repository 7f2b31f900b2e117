// To see how a job scales, split it among the threads; if each does all of it, -t changes the job.
// ThreadInfo tells a state which thread it serves, and RunInfo gives the settings in force.
//
//     benchrun 31_thread_info.so -t 1,2
//     => ownShare[threads=1] ~ everything[threads=1]
//     => ownShare[threads=2] < 0.7 * everything[threads=2]

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

constexpr int key_count = 1000;

struct Share {
  int first = 0;
  int end = 0;

  void setup(benchrun::ThreadInfo thread) {
    first = key_count * thread.index / thread.count;
    end = key_count * (thread.index + 1) / thread.count;
  }
};

std::uint64_t checksum(int first, int end) {
  std::uint64_t hash = 0;
  for (int key = first; key < end; ++key) hash = scramble(hash + key);
  return hash;
}

}  // namespace

BENCHRUN_SUITE(ThreadInfo, suite) {
  suite.add("everything", [] { return checksum(benchrun::opaque(0), key_count); });
  suite.add("ownShare", [](Share& share) { return checksum(share.first, share.end); });
}
