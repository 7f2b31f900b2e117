#include "worker/memory_offsets.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

#include "stats/random.hpp"

namespace benchrun::runner {
namespace {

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

}  // namespace

std::size_t stack_gap(std::uint64_t seed, const void* frame) {
  constexpr std::size_t period = 16384;
  const std::uintptr_t distance =
      reinterpret_cast<std::uintptr_t>(frame) - stats::derive_seed(seed, "stack", 0);
  return alignment + distance % period / alignment * alignment;
}

void shift_heap(std::uint64_t seed) {
  const std::uintptr_t distance = stats::derive_seed(seed, "heap", 0) - heap_top();
  set_aside(heap_period / 2 + distance % heap_period / alignment * alignment);
}

void fill_heap_holes() {
  const std::uintptr_t top = heap_top();
  // Every size that glibc caches by itself. The count is bounded for allocators that have no top.
  for (std::size_t bytes = 1032; bytes >= 24; bytes -= alignment) {
    for (int count = 0; count < 64 && set_aside(bytes) < top;) ++count;
  }
}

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

}  // namespace benchrun::runner
