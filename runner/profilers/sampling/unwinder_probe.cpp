#include "profilers/sampling/unwinder.hpp"

#include <link.h>
#include <unwind.h>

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

Unwinder::Unwinder() {
  // The program itself is always listed first.
  dl_iterate_phdr(
      [](dl_phdr_info* program, std::size_t, void* unwinder) {
        auto& self = *static_cast<Unwinder*>(unwinder);
        for (const auto& header : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          if (header.p_type != PT_LOAD) continue;
          if (self.harness_start_ == 0) self.harness_start_ = program->dlpi_addr + header.p_vaddr;
          self.harness_end_ = program->dlpi_addr + header.p_vaddr + header.p_memsz;
        }
        return 1;
      },
      this);
  // Its tables are built on first use, which must not be in a signal handler.
  for_each_frame([](std::uintptr_t) { return false; });
}

void Unwinder::find_entry() {
  bool passed_plugin = false;
  for_each_frame([&](std::uintptr_t address) {
    if (!in_harness(address)) {
      passed_plugin = true;
    } else if (passed_plugin) {
      entry_ = address;
    }
    return entry_ == 0;
  });
}

std::size_t Unwinder::walk(std::uintptr_t interrupted, std::span<std::uintptr_t> frames) const {
  if (in_harness(interrupted)) return 0;
  frames[0] = interrupted;
  std::size_t depth = 1;
  bool passed_handler = false;
  std::uintptr_t harness_frame = 0;
  for_each_frame([&](std::uintptr_t address) {
    if (!passed_handler) {
      passed_handler = address == interrupted;
    } else if (in_harness(address)) {
      harness_frame = address;
    } else {
      frames[depth++] = address - 1;  // within the call, not after it
    }
    return harness_frame == 0 && depth + 1 < frames.size();
  });
  if (harness_frame != 0) return harness_frame == entry_ ? depth : 0;
  frames[depth] = truncated_mark;
  return depth + 1;
}

}  // namespace benchrun::runner
