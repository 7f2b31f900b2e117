#include <deque>
#include <set>
#include <stdexcept>

#include "base/text.hpp"
#include "profilers/perfnorm/events.hpp"
#include "profilers/probes.hpp"

namespace benchrun::runner {
namespace {

// The events form no group, which would not count at all if it did not fit the processor whole.
class EventCounter final : public SpanCounter {
 public:
  explicit EventCounter(const std::vector<PerfEvent>& events) : SpanCounter(events.size()) {
    for (const PerfEvent& event : events) {
      const std::string& failure = open_.emplace_back(event).failure();
      if (!failure.empty()) throw std::runtime_error("-prof perfnorm: " + event.name + ": " + failure);
    }
  }

 private:
  void read(std::span<Count> counts) override {
    for (std::size_t i = 0; i < counts.size(); ++i) open_[i].read(counts[i]);
  }

  std::deque<OpenEvent> open_;
};

class PerfnormProbe final : public Probe {
 public:
  explicit PerfnormProbe(const std::string& names) {
    for (const std::string& name : split(names, ',')) events_.push_back(find_event(name).value());
  }

  ThreadProbe* attach_thread() override {
    EventCounter& counter = threads_.emplace_back(events_);
    SpanCounter::calibrate_thread();
    return &counter;
  }

  void end_window(std::vector<ProbeValue>& values) override {
    std::vector<std::vector<SpanCounter::Total>> totals;
    totals.reserve(threads_.size());
    for (EventCounter& thread : threads_) totals.push_back(thread.take());
    const EventMetrics metrics = event_metrics(events_, totals);
    values.insert(values.end(), metrics.values.begin(), metrics.values.end());
    notes_.insert(metrics.notes.begin(), metrics.notes.end());
  }

  std::string finish() override {
    std::string lines;
    for (const std::string& note : notes_) lines += note + "\n";
    return lines;
  }

 private:
  std::vector<PerfEvent> events_;
  std::deque<EventCounter> threads_;
  std::set<std::string> notes_;
};

}  // namespace

std::unique_ptr<Probe> make_perfnorm_probe(const ProfilerChoice& choice) {
  return std::make_unique<PerfnormProbe>(option_of(choice, "events"));
}

}  // namespace benchrun::runner
