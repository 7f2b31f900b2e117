#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "profilers/perfnorm/events.hpp"

namespace benchrun::runner {
namespace {

std::vector<PerfEvent> list_events() {
  std::vector<PerfEvent> events{
      {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
      {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true},
      {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, true},
      {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
      {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
      {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
      {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
      {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
      {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
      {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false, false, "ns/op"},
      {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, true},
      {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, true},
      {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, true},
      {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, true, true},
      {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, true, true},
  };
  using Part = std::pair<std::string, std::uint64_t>;
  for (const auto& [cache, id] :
       {Part{"L1-dcache", PERF_COUNT_HW_CACHE_L1D}, Part{"L1-icache", PERF_COUNT_HW_CACHE_L1I},
        Part{"LLC", PERF_COUNT_HW_CACHE_LL}, Part{"dTLB", PERF_COUNT_HW_CACHE_DTLB},
        Part{"iTLB", PERF_COUNT_HW_CACHE_ITLB}}) {
    for (const auto& [access, operation] :
         {Part{"-load", PERF_COUNT_HW_CACHE_OP_READ}, Part{"-store", PERF_COUNT_HW_CACHE_OP_WRITE}}) {
      const std::uint64_t config = id | operation << 8;
      events.push_back({cache + access + "s", PERF_TYPE_HW_CACHE, config});
      events.push_back(
          {cache + access + "-misses", PERF_TYPE_HW_CACHE, config | PERF_COUNT_HW_CACHE_RESULT_MISS << 16});
    }
  }
  return events;
}

// A container's filter of system calls refuses before the kernel looks at its sysctl. Above 2, which
// only Debian's and Ubuntu's kernels know, that sysctl may refuse even a process with CAP_PERFMON.
std::string why_refused(int error, const PerfEvent& event) {
  if (error == EACCES || error == EPERM) {
    return std::string(
               "perf_event_open is denied; a Docker container needs --cap-add PERFMON whatever the sysctl "
               "says, "
               "and the machine needs kernel.perf_event_paranoid at ") +
           (event.in_kernel ? "1" : "2") + " or less, which Debian and Ubuntu set higher";
  }
  if (error == ENOSYS) return "this kernel or sandbox has no perf_event_open; use -prof rusage";
  if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP || error == EINVAL) {
    return "this machine has no such counter; a virtual machine needs a virtual PMU";
  }
  return std::string("perf_event_open failed: ") + std::strerror(error);
}

// The events form no group, which would not count at all if it did not fit the processor whole.
class EventCounter final : public SpanCounter {
 public:
  // Of the calling thread, of `others`, and of all that any of them starts.
  EventCounter(const std::vector<PerfEvent>& events, const std::vector<pid_t>& others)
      : SpanCounter(events.size()) {
    for (const PerfEvent& event : events) {
      const std::string& failure = open_.emplace_back(event, EventScope{.inherited = true}).failure();
      if (!failure.empty()) throw std::runtime_error("-prof perfnorm: " + event.name + ": " + failure);
    }
    for (const pid_t task : others) {
      for (const PerfEvent& event : events) {
        const OpenEvent& opened = open_.emplace_back(event, EventScope{.task = task, .inherited = true});
        if (!opened.failure().empty()) failure = opened.failure();
      }
    }
    latest_.resize(open_.size());
  }

  std::string failure;  // for one of the others

 private:
  void read(std::span<Count> counts) override {
    std::fill(counts.begin(), counts.end(), Count{});
    for (std::size_t i = 0; i < open_.size(); ++i) {
      open_[i].read(latest_[i]);
      Count& sum = counts[i % counts.size()];
      sum = {sum.value + latest_[i].value, sum.enabled + latest_[i].enabled,
             sum.running + latest_[i].running};
    }
  }

  std::deque<OpenEvent> open_;
  std::vector<Count> latest_;
};

// Without privilege, perf misses the faults that the kernel takes while it fills a buffer. getrusage never
// does.
class PerfnormProbe final : public Probe {
 public:
  explicit PerfnormProbe(const std::string& names) {
    for (const std::string& name : split(names, ',')) {
      const PerfEvent event = find_event(name).value();
      if (event.type != PERF_TYPE_SOFTWARE) notes_.insert("Hardware events count user code only");
      if (name.ends_with("-faults")) {
        faults_.push_back(name);
      } else {
        events_.push_back(event);
      }
    }
    rusage_ = faults_.empty() ? std::make_unique<Probe>() : make_rusage_probe();
  }

  ThreadProbes attach_thread() override {
    ThreadProbes attached = rusage_->attach_thread();
    EventCounter& counter = threads_.emplace_back(events_, std::exchange(earlier_, {}));
    if (!counter.failure.empty())
      notes_.insert("A thread or child that started before the setup is not counted: " + counter.failure);
    SpanCounter::calibrate_thread();
    attached.push_back(&counter);
    return attached;
  }

  void begin_calls() override { rusage_->begin_calls(); }

  void end_calls() override {
    rusage_->end_calls();
    if (threads_.size() > 1 && !background_tasks().empty()) {
      notes_.insert(
          "With several benchmark threads, what they start may be counted during another's fixtures and "
          "pauses, and missed during its own");
    }
  }

  void end_window(std::vector<ProbeValue>& values) override {
    std::vector<std::vector<SpanCounter::Total>> totals;
    totals.reserve(threads_.size());
    for (EventCounter& thread : threads_) totals.push_back(thread.take());
    const EventMetrics metrics = event_metrics(events_, totals);
    values.insert(values.end(), metrics.values.begin(), metrics.values.end());
    notes_.insert(metrics.notes.begin(), metrics.notes.end());
    std::vector<ProbeValue> usage;
    rusage_->end_window(usage);
    const auto amount = [&](const char* label) {
      return std::ranges::find(usage, label, &ProbeValue::label)->amount;
    };
    for (const std::string& name : faults_) {
      const double minor = name == "major-faults" ? 0 : amount("rusage.faults.minor.norm");
      const double major = name == "minor-faults" ? 0 : amount("rusage.faults.major.norm");
      values.push_back({name, "#/op", ProbeKind::per_operation, minor + major});
    }
  }

 private:
  std::vector<PerfEvent> events_;
  std::vector<std::string> faults_;
  // What static constructors or main() have started, which the first benchmark thread counts.
  std::vector<pid_t> earlier_ = background_tasks();
  std::unique_ptr<Probe> rusage_;  // for the faults
  std::deque<EventCounter> threads_;
};

}  // namespace

const std::vector<PerfEvent>& named_events() {
  static const std::vector<PerfEvent> events = list_events();
  return events;
}

std::optional<PerfEvent> find_event(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const PerfEvent& event : named_events()) {
    if (lower_case(event.name) == wanted) return event;
  }
  if (!wanted.starts_with('r')) return std::nullopt;
  PerfEvent raw{wanted, PERF_TYPE_RAW};
  const char* last = wanted.data() + wanted.size();
  const auto [end, error] = std::from_chars(wanted.data() + 1, last, raw.config, 16);
  return error == std::errc() && end == last ? std::optional(raw) : std::nullopt;
}

OpenEvent::OpenEvent(const PerfEvent& event, const EventScope& scope) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.sample_period = scope.period;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.exclude_hv = true;
  attributes.inherit = scope.inherited || scope.traps;
  attributes.disabled = attributes.enable_on_exec = scope.from_exec;
  attributes.sigtrap = attributes.inherit_thread = attributes.remove_on_exec = scope.traps;
  const auto open = [&](bool with_kernel) {
    attributes.exclude_kernel = !with_kernel;
    const long opened = syscall(SYS_perf_event_open, &attributes, scope.task, -1, -1, PERF_FLAG_FD_CLOEXEC);
    descriptor_ = Descriptor(static_cast<int>(opened));
  };
  // To count what the kernel does on the task's behalf is a privilege.
  if (event.type == PERF_TYPE_SOFTWARE && scope.period == 0) open(true);
  if (!descriptor_ && !event.in_kernel) open(false);
  if (!descriptor_) failure_ = why_refused(errno, event);
}

void OpenEvent::read(Count& count) const {
  Count fresh;
  if (::read(descriptor(), &fresh, sizeof fresh) == sizeof fresh) count = fresh;
}

EventMetrics event_metrics(const std::vector<PerfEvent>& events,
                           const std::vector<std::vector<SpanCounter::Total>>& threads) {
  EventMetrics metrics;
  std::map<std::string, double> amounts;
  for (std::size_t i = 0; i < events.size(); ++i) {
    double total = 0;
    double cost = 0;
    bool multiplexed = false;
    for (const auto& thread : threads) {
      total += scaled(thread[i].count);
      cost += thread[i].reading_cost;
      multiplexed = multiplexed || thread[i].count.running < thread[i].count.enabled;
    }
    const std::string& name = events[i].name;
    const double amount = amounts[name] = net_of_reading(total, cost, events[i].exact && !multiplexed);
    metrics.values.push_back({name, events[i].unit, ProbeKind::per_operation, amount});
    if (std::isnan(total + cost)) {
      metrics.notes.push_back(name + " is unavailable: it never got a counter; ask for fewer events");
    } else if (std::isnan(amount)) {
      metrics.notes.push_back(name + " is unavailable: the timed spans are shorter than reading it takes");
    } else if (multiplexed) {
      metrics.notes.push_back(name + " is scaled: it had a counter for only a part of the time");
    }
  }
  if (amounts.contains("cycles") && amounts.contains("instructions")) {
    metrics.values.push_back(
        {"IPC", "insns/clk", ProbeKind::mean, amounts["instructions"] / amounts["cycles"]});
    metrics.values.push_back(
        {"CPI", "clks/insn", ProbeKind::mean, amounts["cycles"] / amounts["instructions"]});
  }
  return metrics;
}

std::unique_ptr<Probe> make_perfnorm_probe(const ProfilerChoice& choice) {
  return std::make_unique<PerfnormProbe>(option_of(choice, "events"));
}

}  // namespace benchrun::runner
