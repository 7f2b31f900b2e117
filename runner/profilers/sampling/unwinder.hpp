#pragma once

#include <dlfcn.h>
#include <unwind.h>

#include "os/loaded_files.hpp"
#include "profilers/alloc/ledger.hpp"
#include "profilers/sampling/samples.hpp"

namespace benchrun::runner {

// Until `visit` returns false.
template <class Visit>
void for_each_frame(Visit visit) {
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* visitor) {
        const std::uintptr_t address = _Unwind_GetIP(frame);
        return address != 0 && (*static_cast<Visit*>(visitor))(address) ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &visit);
}

// Walks a stack with the compiler's own unwinder, which needs no frame pointers, and cuts the harness out of
// it.
class Unwinder {
 public:
  Unwinder() {
    // Its tables are built on first use, which must not be in a signal handler.
    for_each_frame([](std::uintptr_t) { return false; });
  }

  // Called by the harness on behalf of the benchmark's `run`: where that `run` returns to, or 0.
  std::uintptr_t find_entry() const {
    std::uintptr_t entry = 0;
    bool passed_plugin = false;
    for_each_frame([&](std::uintptr_t address) {
      if (!harness_.holds(address)) {
        passed_plugin = true;
      } else if (passed_plugin) {
        entry = address;
      }
      return entry == 0;
    });
    return entry;
  }

  // From a signal handler: stores the interrupted benchmark's frames, the innermost first, and returns their
  // number. That is 0 if the harness or another profiler was interrupted. A thread that the benchmark has
  // started has no `entry`, and its whole stack counts.
  std::size_t walk(std::uintptr_t interrupted, std::span<std::uintptr_t> frames,
                   std::optional<std::uintptr_t> entry) const {
    if (harness_.holds(interrupted) || alloc_library_.holds(interrupted)) return 0;
    frames[0] = interrupted;
    std::size_t depth = 1;
    bool passed_handler = false;
    std::uintptr_t harness_frame = 0;
    for_each_frame([&](std::uintptr_t address) {
      if (!passed_handler) {
        passed_handler = address == interrupted;
      } else if (harness_.holds(address)) {
        harness_frame = address;
      } else if (!alloc_library_.holds(address)) {
        frames[depth++] = address - 1;  // within the call, not after it
      }
      return harness_frame == 0 && depth + 1 < frames.size();
    });
    if (harness_frame != 0) return harness_frame == entry ? depth : 0;
    frames[depth] = !entry && depth + 1 < frames.size() ? thread_mark : truncated_mark;
    return depth + 1;
  }

 private:
  struct Extent {
    bool holds(std::uintptr_t address) const { return address >= start && address < end; }

    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
  };

  // Of the loaded file that holds the address; empty if there is none.
  static Extent file_around(const void* address) {
    const auto wanted = reinterpret_cast<std::uintptr_t>(address);
    Extent found{wanted, wanted};
    for_each_loaded_file([&](const char*, std::uintptr_t bias, ProgramHeaders headers) {
      Extent whole{UINTPTR_MAX, 0};
      for (const auto& header : headers) {
        if (header.p_type != PT_LOAD) continue;
        whole.start = std::min<std::uintptr_t>(whole.start, bias + header.p_vaddr);
        whole.end = bias + header.p_vaddr + header.p_memsz;
      }
      if (found.start == found.end && whole.holds(wanted)) found = whole;
    });
    return found;
  }

  Extent harness_ = file_around(reinterpret_cast<const void*>(&file_around));
  Extent alloc_library_ = file_around(dlsym(RTLD_DEFAULT, alloc::ledger_symbol));
};

}  // namespace benchrun::runner
