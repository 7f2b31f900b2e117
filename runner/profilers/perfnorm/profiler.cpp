#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "profilers/counting/notes.hpp"
#include "profilers/kinds.hpp"
#include "profilers/perfnorm/events.hpp"

namespace benchrun::runner {
namespace {

// Few enough to fit most processors without multiplexing.
constexpr std::string_view usual_events =
    "cycles,instructions,branches,branch-misses,L1-dcache-load-misses,cache-misses,task-clock,page-faults";

PerfEvent event_named(std::string_view name) {
  if (auto event = find_event(name)) return *event;
  std::string known;
  for (const PerfEvent& event : named_events()) known += event.name + ", ";
  throw InputError(
      fmt::format("there is no event '{}'; there are {}and raw ones such as r01c2", name, known));
}

class PerfnormProfiler final : public Profiler {
 public:
  PerfnormProfiler(const ProfilerChoice& choice, const std::string&) {
    const std::string& asked = option_of(choice, "events");
    std::map<std::string, std::vector<std::string>> missing_by_reason;
    for (const std::string& name : split(asked.empty() ? usual_events : asked, ',')) {
      const PerfEvent event = event_named(trimmed(name));
      if (const std::string failure = OpenEvent(event).failure(); !failure.empty()) {
        missing_by_reason[failure].push_back(event.name);
      } else if (std::find(events_.begin(), events_.end(), event.name) == events_.end()) {
        events_.push_back(event.name);
      }
    }
    for (const auto& [reason, names] : missing_by_reason) {
      if (asked.empty() && events_.empty()) throw InputError(reason);
      missing_ +=
          fmt::format("{}{} unavailable: {}", missing_.empty() ? "" : ". ", fmt::join(names, ", "), reason);
    }
    if (!asked.empty() && !missing_.empty()) throw InputError(missing_);
  }

  ProfilerChoice choice() const override {
    return {"perfnorm", {{"events", fmt::format("{}", fmt::join(events_, ","))}}};
  }
  std::string limitation() const override { return missing_; }
  std::unique_ptr<RunProfile> begin_run(const RunId&) const override {
    return std::make_unique<Notes>("perfnorm", missing_);
  }

 private:
  std::vector<std::string> events_;
  std::string missing_;
};

}  // namespace

ProfilerKind perfnorm_kind() {
  static const std::string output = fmt::format(
      "One metric for each event, named after it; with cycles and instructions, also IPC and CPI.\n"
      "By default, those of these that the machine has:\n  {}",
      usual_events);
  return {.name = "perfnorm",
          .summary = "Processor and kernel counters per operation",
          .output = output,
          .options = {{"events", "",
                       "Events by their names in perf, or raw ones such as r01c2, with commas between"}},
          .open = open_as<PerfnormProfiler>};
}

}  // namespace benchrun::runner
