#include <alloca.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "worker/fork.hpp"
#include "worker/memory_offsets.hpp"
#include "worker/socket_link.hpp"

namespace {

using namespace benchrun::runner;

constexpr std::int64_t longest_exit_ns = 30'000'000'000;

[[gnu::noinline]] bool work_with_seeded_layout(SocketLink& link) {
  const ForkRequest& request = link.request();
  if (request.directed) shift_mappings(request.mapping_seed);
  shift_heap(request.seed);
  *static_cast<volatile char*>(alloca(stack_gap(request.seed, __builtin_frame_address(0)))) = 0;
  return work_as_fork(request, link);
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
    if (!work_with_seeded_layout(*link)) {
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
