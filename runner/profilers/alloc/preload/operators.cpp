// Stands in front of operator new and delete. The standard ones call malloc and are counted there, but
// jemalloc and its kin bring their own, which do not.
#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <utility>

#include "profilers/alloc/preload/counting.hpp"

using namespace benchrun::runner::alloc;

namespace {

// Every form takes at most three arguments, all in integer registers, so one signature serves each family.
using Word = std::uintptr_t;
using Block = void*;
using New = void* (*)(std::size_t, Word, Word);
using Delete = void (*)(void*, Word, Word);

void* symbol_in(const char* file, const char* name) {
  void* handle = file != nullptr && *file != '\0' ? dlopen(file, RTLD_NOLOAD | RTLD_LAZY) : nullptr;
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

const char* name_of_file(const void* address) {
  Dl_info place{};
  return dladdr(address, &place) != 0 ? place.dli_fname : nullptr;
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
    const bool was_muted = this_thread.muted;
    this_thread.muted = true;
    function(block, second, third);
    this_thread.muted = was_muted;
  }

 private:
  void* target(const void* caller) {
    if (void* known = target_.load(std::memory_order_acquire)) return known;
    const bool was_muted = this_thread.muted;
    this_thread.muted = true;
    // A plugin and its C++ library are loaded locally, where RTLD_NEXT does not look.
    void* found = dlsym(RTLD_NEXT, name_);
    if (found == nullptr) found = symbol_in(plugin_file(), name_);
    if (found == nullptr) found = symbol_in(name_of_file(caller), name_);
    if (found == nullptr) {
      std::fprintf(stderr, "-prof alloc finds no definition of %s\n", name_);
      std::abort();
    }
    dlerror();
    in_allocator_ = file_of(found) == allocator_file();
    this_thread.muted = was_muted;
    target_.store(found, std::memory_order_release);
    return found;
  }

  const char* name_;
  std::atomic<void*> target_{nullptr};
  std::atomic<bool> in_allocator_{false};
};

}  // namespace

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

const char* benchrun::runner::alloc::find_bypass() {
  // The executable comes before any preloaded library, and a program may have an allocator linked in.
  for (const auto& [make, drop] : {std::pair("malloc", "free"), std::pair("_Znwm", "_ZdlPv")}) {
    const auto allocate = reinterpret_cast<New>(dlsym(RTLD_DEFAULT, make));
    const auto release = reinterpret_cast<Delete>(dlsym(RTLD_DEFAULT, drop));
    const void* place = reinterpret_cast<void*>(allocate);
    if (file_of(place) != file_of(reinterpret_cast<void*>(&find_bypass)) && !is_seen(allocate, release))
      return name_of_file(place);
  }
  const char* plugin = plugin_file();
  if (plugin == nullptr) return nullptr;
  // Calls to a malloc in the same file may be inlined or bound at link time.
  if (file_of(symbol_in(plugin, "malloc")) == file_of(symbol_in(plugin, "benchrun_manifest"))) return plugin;

  void* linked_new = symbol_in(plugin, "_Znwm");
  if (linked_new == nullptr || symbol_in(plugin, "_ZdlPv") == nullptr) return nullptr;
  return is_seen(_Znwm, _ZdlPv) ? nullptr : name_of_file(linked_new);
}
