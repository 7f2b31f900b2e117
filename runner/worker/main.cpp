#include <alloca.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "stats/random.hpp"
#include "worker/fork.hpp"
#include "worker/socket_link.hpp"

namespace {

using namespace benchrun::runner;

constexpr std::int64_t longest_exit_ns = 30'000'000'000;

// Address randomisation moves whole pages. Where data lies within a page decides cache-line splits and
// aliasing, so forks must differ in that too, or they would all share one lucky or unlucky layout.
[[gnu::noinline]] bool work_with_shifted_layout(SocketLink& link) {
  stats::Random random(link.request().layout_seed);
  constexpr std::size_t alignment = 16;
  constexpr std::size_t places = 4096 / alignment;
  [[maybe_unused]] static void* volatile heap_gap = std::malloc(4096 + alignment * random.below(places));
  auto* stack_gap = static_cast<volatile char*>(alloca(alignment * (1 + random.below(places))));
  *stack_gap = 0;
  return work_as_fork(link.request(), link);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("benchrun starts this program to run a fork; it has no use on its own.\n", stderr);
    return 2;
  }
  try {
    // Never destroyed: a plugin's threads may still report while the process exits.
    static auto* const link = new SocketLink(std::atoi(argv[1]), std::atoi(argv[2]));
    // What a benchmark printed before it crashed is the best clue to why.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    if (!work_with_shifted_layout(*link)) {
      std::fflush(nullptr);
      _exit(1);
    }
    link->enter(Phase::exit, std::min(link->request().load_timeout_ns, longest_exit_ns), {});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "benchrun-worker: %s\n", error.what());
    return 2;
  }
}
