#include "profilers/perfnorm/events.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>

#include "base/text.hpp"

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
std::string explain(int error, const PerfEvent& event) {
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
    descriptor_ =
        static_cast<int>(syscall(SYS_perf_event_open, &attributes, scope.task, -1, -1, PERF_FLAG_FD_CLOEXEC));
    sees_kernel_ = with_kernel && descriptor_ >= 0;
  };
  if (event.type == PERF_TYPE_SOFTWARE && scope.period == 0) open(true);
  if (descriptor_ < 0 && !event.in_kernel) open(false);
  if (descriptor_ < 0) failure_ = explain(errno, event);
}

OpenEvent::~OpenEvent() {
  if (descriptor_ >= 0) close(descriptor_);
}

void OpenEvent::read(Count& count) const {
  Count fresh;
  if (::read(descriptor_, &fresh, sizeof fresh) == sizeof fresh) count = fresh;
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

}  // namespace benchrun::runner
