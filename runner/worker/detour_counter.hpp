#pragma once

#include "model/measurement.hpp"

namespace benchrun::runner {

struct DetourTable;

// Counts the detours that position-independent code takes and an executable would not: calls to the plugin's
// own functions through its PLT, and lookups of thread-local variables. For a few batches at the start of
// a trial, it points the plugin's table of addresses at stubs that count. On x86-64 only.
class DetourCounter {
 public:
  // A program has no `library_handle`, and nothing to count.
  explicit DetourCounter(void* library_handle);
  DetourCounter(const DetourCounter&) = delete;
  DetourCounter& operator=(const DetourCounter&) = delete;
  ~DetourCounter() { stop(); }

  // The rest is for one thread. These two return whether it wants to hear more.
  bool begin_window(const Window& window);
  bool end_batch(std::uint64_t calls, double timed_ns, std::int64_t elapsed_ns);
  void stop();

  // Around each timed span.
  void resume();
  void pause();

  // Of the last batch that was counted.
  std::optional<Detours> result() const;

 private:
  bool start();

  const DetourTable* table_ = nullptr;
  bool counting_ = false;
  std::int64_t longest_ns_ = 0;
  std::uint64_t timed_calls_ = 0;
  std::uint64_t timed_lookups_ = 0;
  std::uint32_t last_callee_ = 0;
  Detours result_;
};

}  // namespace benchrun::runner
