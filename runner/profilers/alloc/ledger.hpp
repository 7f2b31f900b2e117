#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

// What the preloaded library and the probe share.
namespace benchrun::runner::alloc {

struct ThreadLedger {
  // A helper is any thread that the harness did not start.
  enum class State { helper, untimed, timed };

  State state = State::helper;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::int64_t held = 0;          // allocated less freed, in this span
  std::uint64_t blocks_seen = 0;  // counted or not
  bool muted = false;             // inside a call that is already accounted for, or is the library's own
};

struct Ledger {
  ThreadLedger* (*this_thread)();
  // The file whose allocation functions the plugin uses behind the library's back, or null.
  const char* (*find_bypass)();
  bool tracks_peak = false;
  bool tracks_all = false;                            // `all_live`, in the place of the peak
  void (*on_allocation)(std::size_t size) = nullptr;  // for each that is counted
  std::atomic<std::int64_t> all_live{0};              // timed or not

  alignas(64) std::atomic<int> open_spans{0};
  alignas(64) std::atomic<std::uint64_t> helper_count{0};
  std::atomic<std::uint64_t> helper_bytes{0};
  alignas(64) std::atomic<std::int64_t> live{0};
  std::atomic<std::int64_t> peak{0};

  // Stops at zero, since timed calls may free what a fixture allocated.
  void change_live(std::int64_t bytes) {
    std::int64_t before = live.load(std::memory_order_relaxed);
    while (!live.compare_exchange_weak(before, std::max<std::int64_t>(0, before + bytes))) {
    }
    std::int64_t highest = peak.load(std::memory_order_relaxed);
    while (before + bytes > highest && !peak.compare_exchange_weak(highest, before + bytes)) {
    }
  }
};

inline constexpr const char* ledger_symbol = "benchrun_alloc_ledger";

}  // namespace benchrun::runner::alloc
