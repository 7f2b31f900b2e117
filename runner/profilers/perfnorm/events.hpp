#pragma once

#include "os/descriptor.hpp"
#include "profilers/counting/counting.hpp"

namespace benchrun::runner {

struct PerfEvent {
  std::string name;
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  bool exact = false;      // the same code always gives the same count
  bool in_kernel = false;  // it only ever happens there
  std::string unit = "#/op";
};

const std::vector<PerfEvent>& named_events();

// One of those in any letter case, or a raw event such as "r01c2".
std::optional<PerfEvent> find_event(std::string_view name);

// Whose events are counted.
struct EventScope {
  pid_t task = 0;            // a thread; 0 for the calling one
  bool inherited = false;    // also the threads and processes that it starts from now on
  bool from_exec = false;    // only once it has executed another program
  std::uint64_t period = 0;  // for sampling: it overflows that often, in user code
  bool traps = false;  // each overflow sends SIGTRAP to its thread; threads inherit it, processes do not
};

class OpenEvent {
 public:
  explicit OpenEvent(const PerfEvent& event, const EventScope& scope = {});

  int descriptor() const { return descriptor_.get(); }
  // The reason and the remedy; empty if it is open.
  const std::string& failure() const { return failure_; }
  // Leaves `count` as it is if the event cannot be read.
  void read(Count& count) const;

 private:
  Descriptor descriptor_;
  std::string failure_;
};

struct EventMetrics {
  std::vector<ProbeValue> values;
  std::vector<std::string> notes;
};

// `threads` holds one total for each event, for each thread.
EventMetrics event_metrics(const std::vector<PerfEvent>& events,
                           const std::vector<std::vector<SpanCounter::Total>>& threads);

}  // namespace benchrun::runner
