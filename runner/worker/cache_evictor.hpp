#pragma once

#include <sched.h>

#include <csetjmp>

#include "worker/own_pages.hpp"
#include "worker/trial_state.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace benchrun::runner {

// The instructions that write a cache line back to memory, and drop it from the caches of all CPUs.
#if defined(__x86_64__)

[[gnu::noinline]] inline void flush_lines(std::uintptr_t start, std::uintptr_t end) {
  // The older instruction waits for each line.
  static const bool has_clflushopt = [] {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & bit_CLFLUSHOPT) != 0;
  }();
  if (has_clflushopt) {
    for (; start < end; start += 64) asm volatile("clflushopt (%0)" : : "r"(start) : "memory");
  } else {
    for (; start < end; start += 64) asm volatile("clflush (%0)" : : "r"(start) : "memory");
  }
}

inline void await_flushes() { asm volatile("mfence" : : : "memory"); }

#else

[[gnu::noinline]] inline void flush_lines(std::uintptr_t start, std::uintptr_t end) {
  static const std::uintptr_t line_bytes = [] {
    std::uint64_t cache_type = 0;
    asm volatile("mrs %0, ctr_el0" : "=r"(cache_type));
    return std::uintptr_t{4} << (cache_type >> 16 & 15);
  }();
  for (; start < end; start += line_bytes) asm volatile("dc civac, %0" : : "r"(start) : "memory");
}

inline void await_flushes() { asm volatile("dsb sy" : : : "memory"); }

#endif

// The kernel's data, page tables included, cannot be flushed. Reading this much pushes it out of a core's own
// caches.
inline constexpr std::size_t written_bytes = std::size_t{4} << 20;
// More pages than a TLB holds. They are never written, so they take no memory.
inline constexpr std::size_t blank_pages = 4096;

inline std::size_t page_bytes() { return static_cast<std::size_t>(getpagesize()); }
inline std::size_t filler_bytes() { return written_bytes + blank_pages * page_bytes(); }

inline thread_local sigjmp_buf* way_out = nullptr;

inline void on_fault(int signal, siginfo_t* info, void*) {
  if (way_out != nullptr && info->si_code > 0) siglongjmp(*way_out, 1);
  // Not ours. It comes again, until the benchmark's own handling is back in place.
  sched_yield();
  if (info->si_code <= 0) raise(signal);
}

inline void flush_if_still_there(std::uintptr_t start, std::uintptr_t end) {
  sigjmp_buf here;
  way_out = &here;
  if (sigsetjmp(here, 0) == 0) flush_lines(start, end);
  way_out = nullptr;
}

// All but the filler. False if /proc cannot be read.
inline bool flush_process(const char* filler) {
  // Another thread may unmap memory between our finding it and flushing it.
  struct sigaction ours = {}, on_segv = {}, on_bus = {};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  sigaction(SIGSEGV, &ours, &on_segv);
  sigaction(SIGBUS, &ours, &on_bus);
  const bool is_complete = for_each_resident_data_page([filler](std::uintptr_t start, std::uintptr_t end) {
    if (start - reinterpret_cast<std::uintptr_t>(filler) >= filler_bytes()) flush_if_still_there(start, end);
  });
  await_flushes();
  sigaction(SIGSEGV, &on_segv, nullptr);
  sigaction(SIGBUS, &on_bus, nullptr);
  return is_complete;
}

// Takes this process's data out of every cache of every CPU.
//
// It flushes each line of the memory in use. Reading a large buffer instead would depend on the size and the
// policy of the last-level cache, which a virtual machine need not report, and takes ten times as long.
class CacheEvictor {
 public:
  // Throws where the system does not allow it.
  explicit CacheEvictor(TrialState& trial_state) : trial_state_(trial_state) {
    void* const memory =
        mmap(nullptr, filler_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::runtime_error("out of memory for --cold");
    filler_ = static_cast<char*>(memory);
    madvise(memory, filler_bytes(), MADV_NOHUGEPAGE);
    // Pages that differ are never merged.
    for (std::size_t at = 0; at < written_bytes; at += page_bytes())
      *reinterpret_cast<std::size_t*>(filler_ + at) = at;
    evict();
  }

  ~CacheEvictor() { munmap(filler_, filler_bytes()); }

  // From any thread. It leaves the heap alone, and fails the trial if it cannot do its work.
  void evict() {
    {
      const std::scoped_lock lock(evicting_);
      const std::int64_t start_ns = read_clock_ns();
      if (!flush_process(filler_))
        trial_state_.fail("--cold needs to read /proc/self/maps and /proc/self/pagemap");
      fastest_ns_ = std::min(fastest_ns_, read_clock_ns() - start_ns);
    }
    const volatile char* const bytes = filler_;
    const std::size_t end = filler_bytes();
    for (std::size_t at = 0; at < written_bytes; at += 64) static_cast<void>(bytes[at]);
    for (std::size_t at = written_bytes, step = page_bytes(); at < end; at += step)
      static_cast<void>(bytes[at]);
    // The clock's own data should not be cold.
    read_clock_ns();
  }

  // The least that one eviction has taken.
  std::int64_t fastest_ns() const { return fastest_ns_; }

 private:
  TrialState& trial_state_;
  std::mutex evicting_;
  char* filler_;
  std::int64_t fastest_ns_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace benchrun::runner
