#include "worker/fork.hpp"

#include <alloca.h>
#include <sys/resource.h>

#include <list>

#include "os/cleaner.hpp"
#include "stats/sample.hpp"
#include "worker/trial.hpp"

namespace benchrun::runner {
namespace {

// Where data lies within a page decides cache-line splits and aliasing. Address randomisation leaves that
// alone on the heap, so forks would all share one lucky or unlucky layout. These choose it from a seed, and
// choose it absolutely: two forks with one seed agree, however their paths and environments differ.
constexpr std::size_t alignment = 16;
constexpr std::size_t heap_period = 65536;

// Never freed, but linked together so that leak checkers can reach it.
std::uintptr_t set_aside(std::size_t bytes) {
  static void* volatile newest = nullptr;
  auto* block = static_cast<void**>(std::malloc(bytes));
  if (block == nullptr) return 0;
  *block = newest;
  newest = block;
  return reinterpret_cast<std::uintptr_t>(block);
}

// Found with a block too large for a hole left by earlier frees, and too small for a mapping of its own.
std::uintptr_t heap_top() {
  void* block = std::malloc(heap_period * 3 / 2);
  const volatile auto top = reinterpret_cast<std::uintptr_t>(block);
  std::free(block);
  return top;
}

// The bytes to alloca at `frame`.
std::size_t stack_gap(std::uint64_t seed, const void* frame) {
  constexpr std::size_t period = 16384;
  const std::uintptr_t distance =
      reinterpret_cast<std::uintptr_t>(frame) - stats::derive_seed(seed, "stack", 0);
  return alignment + distance % period / alignment * alignment;
}

// Decides where the heap's next new block begins.
void shift_heap(std::uint64_t seed) {
  const std::uintptr_t distance = stats::derive_seed(seed, "heap", 0) - heap_top();
  set_aside(heap_period / 2 + distance % heap_period / alignment * alignment);
}

// Uses up the free blocks that loading has left, which differ with the length of the plugin's path.
void fill_heap_holes() {
  const std::uintptr_t top = heap_top();
  // Every size that glibc caches by itself. The count is bounded for allocators that have no top.
  for (std::size_t bytes = 1032; bytes >= 24; bytes -= alignment) {
    for (int count = 0; count < 64 && set_aside(bytes) < top;) ++count;
  }
}

// Stands in for address randomisation where that is off: moves libraries and large blocks by whole pages.
void shift_mappings(std::uint64_t seed) {
  // Address space only. If there is none to spare, the layout just varies less.
  const auto reserve = [](std::size_t pages) {
    return mmap(nullptr, pages * getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
  };
  // Under `ulimit -v`, a wide gap would leave some forks too little to load the plugin.
  rlimit space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &space);
  const std::size_t widest = std::clamp<rlim_t>(space.rlim_cur / 64 / getpagesize(), 1, 16384);
  const void* gap = reserve(widest / 16 + 1 + stats::derive_seed(seed, "mappings", 0) % widest);
  // The loader leaves holes above the gap, and a small plugin would fall into one.
  for (const std::size_t pages : {64, 16, 4}) {
    for (int count = 0; count < 16 && reserve(pages) > gap;) ++count;
  }
}

constexpr std::int64_t longest_exit_ns = 30'000'000'000;

constexpr int fewest_passes = 16;
constexpr int most_passes = 10'000;

// One member of one benchmark, alone on a trial state of its own. A path that skips itself just drops out.
struct Path {
  Path(const ForkRequest& request, TrialSpec alone, Manifest& manifest, HostLink& link)
      : spec(std::move(alone)), state(request, spec, manifest, link), context(state, 0) {}

  TrialSpec spec;
  TrialState state;
  Context context;
};

// Calls each of the request's mixed paths once per pass, in a new order every pass, on scratch states and on
// this thread. False after a failure, which has been reported.
bool run_mixed_warmup(const ForkRequest& request, Manifest& manifest, HostLink& link) {
  std::list<Path> paths;
  std::vector<Path*> order;
  for (TrialSpec alone : request.mixed_paths) {
    alone.id.threads = 1;
    for (std::size_t member = 0; member < alone.distribution.size(); ++member) {
      std::ranges::fill(alone.distribution, 0);
      alone.distribution[member] = 1;
      auto& [spec, state, context] = *order.emplace_back(&paths.emplace_back(request, alone, manifest, link));
      context.batch_flags = BENCHRUN_BATCH_WARMUP | BENCHRUN_BATCH_UNTIMED;
      // A member must not wait for partners that are not running.
      state.set_stopping(true);
      state.enter(Phase::setup);
      if (context.set_up_trial()) context.set_up_iteration();
      if (!state.ended()) state.stop_handlers.wake();
      if (state.failed()) return false;
    }
  }

  const IterationSettings& warmup = request.trial->settings.warmup;
  const double duration_ns = static_cast<double>(warmup.time.ns) * warmup.count;
  const std::int64_t start = read_clock_ns();
  stats::Random random(request.seed);
  for (int pass = 0; pass < most_passes; ++pass) {
    if (pass >= fewest_passes && static_cast<double>(read_clock_ns() - start) >= duration_ns) break;
    random.shuffle(order);
    for (Path* path : order) {
      path->state.enter(Phase::warmup);
      if (!path->state.ended()) path->context.run_calls(path->context.member, 1);
      if (path->state.failed()) return false;
    }
  }

  for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
    auto& [spec, state, context] = *path;
    state.enter(Phase::teardown);
    if (!state.ended()) state.stop_handlers.resume();
    if (context.tear_down_iteration()) context.tear_down_trial();
    if (state.failed()) return false;
    for (auto row = state.states.rbegin(); row != state.states.rend(); ++row) context.tear_down(*row);
  }
  return true;
}

void report_failure(HostLink& link, const std::exception& error) {
  link.send(EarlyEnd{.message = cause_of(error), .phase = std::string(name_of(link.phase()))});
}

// Exit handlers may wait for what a failure has left undone.
[[noreturn]] void exit_as_failed() {
  std::fflush(nullptr);
  _exit(1);
}

// False after a failure, which has been reported.
bool warm_others(const ForkRequest& request, Manifest& manifest, HostLink& link) {
  return std::ranges::all_of(request.warm_first, [&](const TrialSpec& other) {
    Trial trial(request, other, manifest, link);
    trial.run();
    return !trial.failed();
  });
}

// The rest of main() and the exit handlers so far are left to the original: they may remove what other copies
// need.
[[noreturn]] void live_as_copy(Manifest& manifest, SocketLink& link) {
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        _exit(status);
      },
      nullptr);
  const ForkRequest& request = link.request();
  const char* temporary = std::getenv("TMPDIR");
  const char* given = std::getenv(folder_variable);
  if (temporary != nullptr && given != nullptr && std::strcmp(temporary, given) == 0)
    setenv("TMPDIR", request.folder.c_str(), 1);
  setenv(folder_variable, request.folder.c_str(), 1);
  shift_heap(request.seed);
  finish_work(link, [&] { return serve_requests(manifest, link); });
  std::exit(0);
}

}  // namespace

void prepare_to_load(SocketLink& link) {
  const ForkRequest& request = link.request();
  link.enter(Phase::load, request.load_timeout_ns, {});
  confine_thread(request.cpus);
  for (const std::string& library : request.preload) {
    if (dlopen(library.c_str(), RTLD_NOLOAD | RTLD_LAZY) != nullptr) continue;
    const char* cause = dlerror();
    throw InputError(std::string("cannot preload ") + (cause != nullptr ? cause : library.c_str()));
  }
}

std::optional<std::vector<std::string>> wanted_benchmarks(const ForkRequest& request) {
  if (!request.trial) return std::nullopt;
  std::vector<std::string> names{request.trial->id.name};
  for (const auto* others : {&request.warm_first, &request.mixed_paths}) {
    for (const TrialSpec& other : *others) {
      if (names.back() != other.id.name) names.push_back(other.id.name);
    }
  }
  return names;
}

bool run_request(const ForkRequest& request, Manifest& manifest, HostLink& link) try {
  if (!warm_others(request, manifest, link)) return false;
  if (!request.mixed_paths.empty() && !run_mixed_warmup(request, manifest, link)) return false;

  Trial trial(request, *request.trial, manifest, link);
  // Both sides of a pair start from the same heap, unless a shared warmup was meant to leave its mark.
  if (request.directed && request.warm_first.empty() && request.mixed_paths.empty()) {
    fill_heap_holes();
    shift_heap(request.seed);
  }
  trial.run();
  if (trial.ended()) return !trial.failed();
  link.send(trial.summary());
  return true;
} catch (const std::exception& error) {
  report_failure(link, error);
  return false;
}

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

bool serve_requests(Manifest& manifest, SocketLink& link) {
  const ForkRequest& request = link.request();
  if (request.trial) return run_request(request, manifest, link);
  if (request.is_original) {
    if (!warm_others(request, manifest, link)) return false;
    const pid_t original = getpid();
    link.offer_for_copying();
    if (getpid() != original) live_as_copy(manifest, link);
    return true;
  }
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

[[gnu::noinline]] void finish_work(SocketLink& link, const std::function<bool()>& work) try {
  *static_cast<volatile char*>(alloca(stack_gap(link.request().seed, __builtin_frame_address(0)))) = 0;
  if (!work()) exit_as_failed();
  link.enter(Phase::exit, std::min(link.request().load_timeout_ns, longest_exit_ns), {});
} catch (const std::exception& error) {
  fail_work(link, error);
}

void fail_work(SocketLink& link, const std::exception& error) {
  report_failure(link, error);
  exit_as_failed();
}

}  // namespace benchrun::runner
