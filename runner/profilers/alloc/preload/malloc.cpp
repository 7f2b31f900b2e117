// Stands in front of the C allocation functions, and passes each call on to the allocator behind it.
#include <dlfcn.h>
#include <malloc.h>

#include <cerrno>
#include <cstdlib>

#include "profilers/alloc/preload/counting.hpp"

using namespace benchrun::runner::alloc;

extern "C" {
[[gnu::visibility("default")]] constinit Ledger benchrun_alloc_ledger{[] { return &this_thread.ledger; },
                                                                      find_bypass};
}

namespace {

Ledger& ledger = benchrun_alloc_ledger;

struct {
  void* (*malloc)(std::size_t);
  void* (*calloc)(std::size_t, std::size_t);
  void* (*realloc)(void*, std::size_t);
  void* (*aligned_alloc)(std::size_t, std::size_t);
  void* (*memalign)(std::size_t, std::size_t);
  int (*posix_memalign)(void**, std::size_t, std::size_t);
  void* (*valloc)(std::size_t);
  void* (*pvalloc)(std::size_t);
  void (*free)(void*);
  std::size_t (*usable_size)(void*);
} next;

template <class Function>
void find_next(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

// The first call comes before there is a second thread. An old dlsym allocates, but copes with a refusal.
bool ready() {
  static bool searching = false;
  if (next.usable_size != nullptr) return true;
  if (searching) return false;
  searching = true;
  find_next(next.malloc, "malloc");
  find_next(next.calloc, "calloc");
  find_next(next.realloc, "realloc");
  find_next(next.aligned_alloc, "aligned_alloc");
  find_next(next.memalign, "memalign");
  find_next(next.posix_memalign, "posix_memalign");
  find_next(next.valloc, "valloc");
  find_next(next.pvalloc, "pvalloc");
  find_next(next.free, "free");
  find_next(next.usable_size, "malloc_usable_size");
  return true;
}

bool counts_now() {
  if (this_thread.muted) return false;
  if (this_thread.ledger.state != ThreadLedger::State::helper) {
    return this_thread.ledger.state == ThreadLedger::State::timed;
  }
  return ledger.open_spans.load(std::memory_order_relaxed) != 0;
}

std::int64_t tracked_size(void* block) {
  const bool tracked = block != nullptr && counts_now() && ledger.tracks_peak;
  return tracked ? static_cast<std::int64_t>(next.usable_size(block)) : 0;
}

void hold(std::int64_t bytes) {
  if (bytes == 0) return;
  this_thread.ledger.held += bytes;
  ledger.change_live(bytes);
}

// One allocation function may be built on another, which must not count a second time.
template <class Function, class... Arguments>
auto quietly(Function* function, Arguments... arguments) {
  const bool was_muted = this_thread.muted;
  this_thread.muted = true;
  const auto result = function(arguments...);
  this_thread.muted = was_muted;
  return result;
}

template <class Function, class... Arguments>
void* allocate(std::size_t size, Function*& function, Arguments... arguments) {
  return ready() ? note_allocated(quietly(function, arguments...), size) : nullptr;
}

}  // namespace

namespace benchrun::runner::alloc {

constinit thread_local ThreadState this_thread;

void* note_allocated(void* block, std::size_t size) {
  ++this_thread.blocks_seen;
  if (block == nullptr || !counts_now()) return block;
  if (this_thread.ledger.state == ThreadLedger::State::helper) {
    ++ledger.helper_count;
    ledger.helper_bytes += size;
  } else {
    ++this_thread.ledger.count;
    this_thread.ledger.bytes += size;
  }
  hold(tracked_size(block));
  return block;
}

void note_freeing(void* block) { hold(-tracked_size(block)); }

const void* file_of(const void* address) {
  Dl_info place{};
  return dladdr(address, &place) != 0 ? place.dli_fbase : nullptr;
}

const void* allocator_file() {
  ready();
  return file_of(reinterpret_cast<void*>(next.malloc));
}

}  // namespace benchrun::runner::alloc

BENCHRUN_INTERPOSED void* malloc(std::size_t size) noexcept { return allocate(size, next.malloc, size); }
BENCHRUN_INTERPOSED void* valloc(std::size_t size) noexcept { return allocate(size, next.valloc, size); }
BENCHRUN_INTERPOSED void* pvalloc(std::size_t size) noexcept { return allocate(size, next.pvalloc, size); }

BENCHRUN_INTERPOSED void* calloc(std::size_t count, std::size_t size) noexcept {
  return allocate(count * size, next.calloc, count, size);
}

BENCHRUN_INTERPOSED void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocate(size, next.aligned_alloc, alignment, size);
}

BENCHRUN_INTERPOSED void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate(size, next.memalign, alignment, size);
}

BENCHRUN_INTERPOSED int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  const int error = ready() ? quietly(next.posix_memalign, block, alignment, size) : ENOMEM;
  if (error == 0) note_allocated(*block, size);
  return error;
}

BENCHRUN_INTERPOSED void* realloc(void* block, std::size_t size) noexcept {
  if (!ready()) return nullptr;
  const std::int64_t old_size = tracked_size(block);
  void* moved = quietly(next.realloc, block, size);
  if (moved != nullptr || size == 0) hold(-old_size);
  return note_allocated(moved, size);
}

BENCHRUN_INTERPOSED void* reallocarray(void* block, std::size_t count, std::size_t size) noexcept {
  std::size_t total = 0;
  if (!__builtin_mul_overflow(count, size, &total)) return realloc(block, total);
  errno = ENOMEM;
  return nullptr;
}

BENCHRUN_INTERPOSED void free(void* block) noexcept {
  if (!ready()) return;
  note_freeing(block);
  next.free(block);
}
