// Stands in front of the C allocation functions, and passes each call on to the allocator behind it. It does
// the same for operator new and delete: the standard ones call malloc and are counted there, but jemalloc and
// its kin bring their own, which do not.
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "profilers/alloc/ledger.hpp"

#define BENCHRUN_INTERPOSED extern "C" [[gnu::visibility("default")]]

using namespace benchrun::runner::alloc;

static constinit thread_local ThreadLedger this_thread;

static const char* find_bypass();

extern "C" {
[[gnu::visibility("default")]] constinit Ledger benchrun_alloc_ledger{[] { return &this_thread; },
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
  if (this_thread.muted || this_thread.state == ThreadLedger::State::untimed) return false;
  return this_thread.state == ThreadLedger::State::timed ||
         ledger.open_spans.load(std::memory_order_relaxed) != 0;
}

std::int64_t tracked_size(void* block) {
  const bool tracked =
      block != nullptr && (ledger.tracks_all ? !this_thread.muted : counts_now() && ledger.tracks_peak);
  return tracked ? static_cast<std::int64_t>(next.usable_size(block)) : 0;
}

void hold(std::int64_t bytes) {
  if (ledger.tracks_all) ledger.all_live += bytes;
  if (bytes == 0 || ledger.tracks_all) return;
  this_thread.held += bytes;
  ledger.change_live(bytes);
}

// Returns the block, which may be null.
void* note_allocated(void* block, std::size_t size) {
  ++this_thread.blocks_seen;
  hold(tracked_size(block));
  if (block == nullptr || !counts_now()) return block;
  if (this_thread.state == ThreadLedger::State::helper) {
    ++ledger.helper_count;
    ledger.helper_bytes += size;
  } else {
    ++this_thread.count;
    this_thread.bytes += size;
  }
  if (ledger.on_allocation == nullptr) return block;
  this_thread.muted = true;
  ledger.on_allocation(size);
  this_thread.muted = false;
  return block;
}

void note_freeing(void* block) { hold(-tracked_size(block)); }

// Of the loaded file that holds an address; null if there is none.
Dl_info place_of(const void* address) {
  Dl_info place{};
  return dladdr(address, &place) != 0 ? place : Dl_info{};
}

const void* file_of(const void* address) { return place_of(address).dli_fbase; }

// One allocation function may be built on another, which must not count a second time.
template <class Function, class... Arguments>
auto quietly(Function* function, Arguments... arguments) {
  const bool was_muted = std::exchange(this_thread.muted, true);
  const auto result = function(arguments...);
  this_thread.muted = was_muted;
  return result;
}

template <class Function, class... Arguments>
void* allocate(std::size_t size, Function*& function, Arguments... arguments) {
  return ready() ? note_allocated(quietly(function, arguments...), size) : nullptr;
}

// Every form takes at most three arguments, all in integer registers, so one signature serves each family.
using Word = std::uintptr_t;
using Block = void*;
using New = void* (*)(std::size_t, Word, Word);
using Delete = void (*)(void*, Word, Word);

void* symbol_in(const char* file, const char* name) {
  void* handle = file != nullptr && *file != '\0' ? dlopen(file, RTLD_NOLOAD | RTLD_LAZY) : nullptr;
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

const char* plugin_file() {
  for (const link_map* file = _r_debug.r_map; file != nullptr; file = file->l_next) {
    if (symbol_in(file->l_name, "benchrun_manifest") != nullptr) return file->l_name;
  }
  return nullptr;
}

bool is_seen(New allocate, Delete release) {
  // The first round finds the operators, which allocates; a pool may also fill itself from malloc then.
  bool seen = false;
  for (int round = 0; round < 2; ++round) {
    const std::uint64_t before = this_thread.blocks_seen;
    void* block = allocate(16, 0, 0);
    seen = this_thread.blocks_seen != before;
    release(block, 0, 0);
  }
  return seen;
}

// The definition that the loader would have chosen without this library.
class Operator {
 public:
  explicit constexpr Operator(const char* name) : name_(name) {}

  void* allocate(const void* caller, std::size_t size, Word second, Word third) {
    const auto function = reinterpret_cast<New>(target(caller));
    const std::uint64_t seen = this_thread.blocks_seen;
    void* block = function(size, second, third);
    return in_allocator_ && this_thread.blocks_seen == seen ? note_allocated(block, size) : block;
  }

  void release(const void* caller, void* block, Word second, Word third) {
    const auto function = reinterpret_cast<Delete>(target(caller));
    if (!in_allocator_) return function(block, second, third);
    note_freeing(block);
    const bool was_muted = std::exchange(this_thread.muted, true);
    function(block, second, third);
    this_thread.muted = was_muted;
  }

 private:
  void* target(const void* caller) {
    if (void* known = target_.load(std::memory_order_acquire)) return known;
    const bool was_muted = std::exchange(this_thread.muted, true);
    // A plugin and its C++ library are loaded locally, where RTLD_NEXT does not look.
    void* found = dlsym(RTLD_NEXT, name_);
    if (found == nullptr) found = symbol_in(plugin_file(), name_);
    if (found == nullptr) found = symbol_in(place_of(caller).dli_fname, name_);
    if (found == nullptr) {
      std::fprintf(stderr, "-prof alloc finds no definition of %s\n", name_);
      std::abort();
    }
    dlerror();
    ready();
    in_allocator_ = file_of(found) == file_of(reinterpret_cast<void*>(next.malloc));
    this_thread.muted = was_muted;
    target_.store(found, std::memory_order_release);
    return found;
  }

  const char* name_;
  std::atomic<void*> target_{nullptr};
  std::atomic<bool> in_allocator_{false};
};

}  // namespace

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

#define BENCHRUN_NEW(name)                                                    \
  BENCHRUN_INTERPOSED Block name(std::size_t size, Word second, Word third) { \
    static constinit Operator next(#name);                                    \
    return next.allocate(__builtin_return_address(0), size, second, third);   \
  }
#define BENCHRUN_DELETE(name)                                           \
  BENCHRUN_INTERPOSED void name(void* block, Word second, Word third) { \
    static constinit Operator next(#name);                              \
    next.release(__builtin_return_address(0), block, second, third);    \
  }
// For objects and arrays: plain and aligned, each also as nothrow, and delete with a size too.
#define BENCHRUN_OPERATORS(make, drop)              \
  BENCHRUN_NEW(make)                                \
  BENCHRUN_NEW(make##RKSt9nothrow_t)                \
  BENCHRUN_NEW(make##St11align_val_t)               \
  BENCHRUN_NEW(make##St11align_val_tRKSt9nothrow_t) \
  BENCHRUN_DELETE(drop)                             \
  BENCHRUN_DELETE(drop##m)                          \
  BENCHRUN_DELETE(drop##RKSt9nothrow_t)             \
  BENCHRUN_DELETE(drop##St11align_val_t)            \
  BENCHRUN_DELETE(drop##mSt11align_val_t)           \
  BENCHRUN_DELETE(drop##St11align_val_tRKSt9nothrow_t)

BENCHRUN_OPERATORS(_Znwm, _ZdlPv)
BENCHRUN_OPERATORS(_Znam, _ZdaPv)

static const char* find_bypass() {
  // The executable comes before any preloaded library, and a program may have an allocator linked in.
  for (const auto& [make, drop] : {std::pair("malloc", "free"), std::pair("_Znwm", "_ZdlPv")}) {
    const auto allocate = reinterpret_cast<New>(dlsym(RTLD_DEFAULT, make));
    const auto release = reinterpret_cast<Delete>(dlsym(RTLD_DEFAULT, drop));
    const void* place = reinterpret_cast<void*>(allocate);
    if (file_of(place) != file_of(reinterpret_cast<void*>(&find_bypass)) && !is_seen(allocate, release))
      return place_of(place).dli_fname;
  }
  const char* plugin = plugin_file();
  if (plugin == nullptr) return nullptr;
  // Calls to a malloc in the same file may be inlined or bound at link time.
  if (file_of(symbol_in(plugin, "malloc")) == file_of(symbol_in(plugin, "benchrun_manifest"))) return plugin;

  void* linked_new = symbol_in(plugin, "_Znwm");
  if (linked_new == nullptr || symbol_in(plugin, "_ZdlPv") == nullptr) return nullptr;
  return is_seen(_Znwm, _ZdlPv) ? nullptr : place_of(linked_new).dli_fname;
}
