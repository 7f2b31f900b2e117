#include "worker/thread_barrier.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

// std::atomic::wait would do, but it loses wake-ups in the libstdc++ versions that we support.
namespace benchrun::runner {

void ThreadBarrier::next_round() {
  ++round_;
  if (threads_ > 1) syscall(SYS_futex, &round_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

void ThreadBarrier::wait_past(std::uint32_t round) {
  while (round_.load() == round) syscall(SYS_futex, &round_, FUTEX_WAIT_PRIVATE, round, nullptr, nullptr, 0);
}

}  // namespace benchrun::runner
