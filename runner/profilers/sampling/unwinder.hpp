#pragma once

#include <cstdint>
#include <span>

namespace benchrun::runner {

// Walks the stack of one thread with the compiler's own unwinder, which needs no frame pointers, and cuts
// the harness out of it.
class Unwinder {
 public:
  Unwinder();

  // Called by the harness on behalf of the benchmark's `run`: learns where that `run` returns to.
  void find_entry();

  // From a signal handler: stores the interrupted benchmark's frames, the innermost first, and returns their
  // number. That is 0 if the harness or another profiler was interrupted. On a thread that the benchmark has
  // started, it walks the `whole` stack.
  std::size_t walk(std::uintptr_t interrupted, std::span<std::uintptr_t> frames, bool whole) const;

 private:
  struct Extent {
    bool holds(std::uintptr_t address) const { return address >= start && address < end; }

    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
  };

  // Of the loaded file that holds the address; empty if there is none.
  static Extent file_around(const void* address);

  Extent harness_;
  Extent alloc_library_;
  std::uintptr_t entry_ = 0;
};

}  // namespace benchrun::runner
