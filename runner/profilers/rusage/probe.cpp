#include <sys/resource.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <deque>

#include "profilers/counting/span_counter.hpp"
#include "profilers/probes.hpp"

namespace benchrun::runner {
namespace {

enum Field { cpu_ns, user_us, system_us, minor_faults, major_faults, waits, preemptions, fields };

class UsageCounter final : public SpanCounter {
 public:
  UsageCounter() : SpanCounter(fields) {}

 private:
  void read(std::span<Count> counts) override {
    // The CPU clock comes first: reading it brings the times of getrusage up to date.
    timespec cpu{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    const auto microseconds = [](timeval time) { return time.tv_sec * 1'000'000 + time.tv_usec; };
    const std::array<long, fields> values{cpu.tv_sec * 1'000'000'000 + cpu.tv_nsec,
                                          microseconds(usage.ru_utime),
                                          microseconds(usage.ru_stime),
                                          usage.ru_minflt,
                                          usage.ru_majflt,
                                          usage.ru_nvcsw,
                                          usage.ru_nivcsw};
    ++readings_;
    for (std::size_t i = 0; i < fields; ++i)
      counts[i] = {static_cast<std::uint64_t>(values[i]), readings_, readings_};
  }

  std::uint64_t readings_ = 0;
};

// Not ru_maxrss, which survives exec and so starts at the size of the host.
double peak_rss_mib() {
  std::FILE* status = std::fopen("/proc/self/status", "re");
  if (status == nullptr) return not_a_number;
  long kib = -1;
  for (char line[256]; kib < 0 && std::fgets(line, sizeof line, status) != nullptr;) {
    if (std::sscanf(line, "VmHWM: %ld", &kib) != 1) kib = -1;
  }
  std::fclose(status);
  return kib < 0 ? not_a_number : static_cast<double>(kib) / 1024;
}

class RusageProbe final : public Probe {
 public:
  ThreadProbe* attach_thread() override {
    UsageCounter& counter = threads_.emplace_back();
    SpanCounter::calibrate_thread();
    return &counter;
  }

  void end_window(std::vector<ProbeValue>& values) override {
    std::array<double, fields> sums{};
    double reading_ns = 0;
    for (UsageCounter& thread : threads_) {
      const auto totals = thread.take();
      for (std::size_t i = 0; i < fields; ++i) sums[i] += static_cast<double>(totals[i].count.value);
      reading_ns += totals[cpu_ns].reading_cost;
    }
    const double cpu = net_of_reading(sums[cpu_ns], reading_ns, false);
    const double user_share = sums[user_us] / (sums[user_us] + sums[system_us]);
    too_short_ = too_short_ || std::isnan(cpu * user_share);

    const auto add = [&values](const char* label, const char* unit, double amount) {
      values.push_back({label, unit, ProbeKind::per_operation, amount});
    };
    add("rusage.cpu.norm", "ns/op", cpu);
    add("rusage.user.norm", "ns/op", cpu * user_share);
    add("rusage.system.norm", "ns/op", cpu * (1 - user_share));
    add("rusage.faults.minor.norm", "#/op", sums[minor_faults]);
    add("rusage.faults.major.norm", "#/op", sums[major_faults]);
    add("rusage.switches.voluntary.norm", "#/op", sums[waits]);
    add("rusage.switches.involuntary.norm", "#/op", sums[preemptions]);
    values.push_back({"rusage.peak.rss", "MiB", ProbeKind::max, peak_rss_mib()});
  }

  std::string finish() override {
    return too_short_ ? "CPU times are unavailable: the timed spans are shorter than reading them takes" : "";
  }

 private:
  std::deque<UsageCounter> threads_;
  bool too_short_ = false;
};

}  // namespace

std::unique_ptr<Probe> make_rusage_probe() { return std::make_unique<RusageProbe>(); }

}  // namespace benchrun::runner
