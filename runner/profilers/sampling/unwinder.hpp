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
  // number. That is 0 if the harness was interrupted.
  std::size_t walk(std::uintptr_t interrupted, std::span<std::uintptr_t> frames) const;

 private:
  bool in_harness(std::uintptr_t address) const {
    return address >= harness_start_ && address < harness_end_;
  }

  std::uintptr_t harness_start_ = 0;
  std::uintptr_t harness_end_ = 0;
  std::uintptr_t entry_ = 0;
};

}  // namespace benchrun::runner
