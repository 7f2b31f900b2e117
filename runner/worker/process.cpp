#include "worker/process.hpp"

#include <alloca.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "worker/fork.hpp"
#include "worker/memory_offsets.hpp"
#include "worker/trial_environment.hpp"

namespace benchrun::runner {
namespace {

constexpr std::int64_t longest_exit_ns = 30'000'000'000;

}  // namespace

SocketLink& begin_work(int socket, int shared_file) {
  // Never destroyed: a plugin's threads may still report while the process exits.
  static auto* const link = new SocketLink(socket, shared_file);
  // What a benchmark printed before it crashed is the best clue to why.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const ForkRequest& request = link->request();
  if (request.directed) shift_mappings(request.mapping_seed);
  shift_heap(request.seed);
  return *link;
}

[[gnu::noinline]] bool on_seeded_stack(std::uint64_t seed, const std::function<bool()>& work) {
  *static_cast<volatile char*>(alloca(stack_gap(seed, __builtin_frame_address(0)))) = 0;
  return work();
}

bool serve_requests(Manifest& manifest, SocketLink& link) {
  const ForkRequest& request = link.request();
  if (request.trial) return run_request(request, manifest, link);
  if (!request.runs_many) {
    // A wild pointer in it crashes this process, and the host should say where.
    link.enter(Phase::load, request.load_timeout_ns, "its manifest");
    link.send(manifest.catalog());
    return true;
  }
  for (ForkRequest next; (next = link.await_request()).trial;) {
    const TrialEnvironment surroundings(next, next.trial->settings.environment);
    if (!run_request(next, manifest, link)) return false;
  }
  return true;
}

void end_work(SocketLink& link, bool succeeded) {
  if (!succeeded) {
    std::fflush(nullptr);
    _exit(1);
  }
  link.enter(Phase::exit, std::min(link.request().load_timeout_ns, longest_exit_ns), {});
}

}  // namespace benchrun::runner
