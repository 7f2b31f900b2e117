#include "profilers/sampling/unwinder.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include "profilers/alloc/ledger.hpp"
#include "profilers/sampling/samples.hpp"

namespace benchrun::runner {
namespace {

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

}  // namespace

Unwinder::Extent Unwinder::file_around(const void* address) {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  Extent found{wanted, wanted};
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* result) {
        Extent whole{UINTPTR_MAX, 0};
        for (const auto& header : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
          if (header.p_type != PT_LOAD) continue;
          whole.start = std::min<std::uintptr_t>(whole.start, file->dlpi_addr + header.p_vaddr);
          whole.end = file->dlpi_addr + header.p_vaddr + header.p_memsz;
        }
        if (!whole.holds(static_cast<Extent*>(result)->start)) return 0;
        *static_cast<Extent*>(result) = whole;
        return 1;
      },
      &found);
  return found;
}

Unwinder::Unwinder()
    : harness_(file_around(reinterpret_cast<const void*>(&file_around))),
      alloc_library_(file_around(dlsym(RTLD_DEFAULT, alloc::ledger_symbol))) {
  // Its tables are built on first use, which must not be in a signal handler.
  for_each_frame([](std::uintptr_t) { return false; });
}

void Unwinder::find_entry() {
  bool passed_plugin = false;
  for_each_frame([&](std::uintptr_t address) {
    if (!harness_.holds(address)) {
      passed_plugin = true;
    } else if (passed_plugin) {
      entry_ = address;
    }
    return entry_ == 0;
  });
}

std::size_t Unwinder::walk(std::uintptr_t interrupted, std::span<std::uintptr_t> frames, bool whole) const {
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
  if (harness_frame != 0) return harness_frame == entry_ ? depth : 0;
  frames[depth] = whole && depth + 1 < frames.size() ? thread_mark : truncated_mark;
  return depth + 1;
}

}  // namespace benchrun::runner
