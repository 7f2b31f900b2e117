#include "profilers/counting/counting.hpp"

#include <sys/resource.h>

#include "os/clock.hpp"
#include "os/proc_files.hpp"

namespace benchrun::runner {
namespace {

// From the outermost to the innermost.
thread_local std::vector<SpanCounter*> counters_of_thread;

void run_empty_span() {
  for (SpanCounter* counter : counters_of_thread) counter->resume();
  for (int end = 0; end < 2; ++end) static_cast<void>(std::chrono::steady_clock::now());
  std::for_each(counters_of_thread.rbegin(), counters_of_thread.rend(), [](auto* inner) { inner->pause(); });
}

double median(std::vector<double>& values) {
  std::sort(values.begin(), values.end());
  return values.empty() ? not_a_number : values[values.size() / 2];
}

enum Field { cpu_ns, user_us, system_us, minor_faults, major_faults, waits, preemptions, fields };

// Not ru_maxrss, which survives exec and so starts at the size of the host.
double peak_rss_mib() {
  const std::string kib = labelled_value("/proc/self/status", "VmHWM:");
  return kib.empty() ? not_a_number : std::atof(kib.c_str()) / 1024;
}

// What timed calls use: on the benchmark threads, on the threads that those start, and in children.
class RusageProbe final : public Probe {
 public:
  ThreadProbes attach_thread() override {
    Thread& counter = threads_.emplace_back(*this);
    SpanCounter::calibrate_thread();
    return {&counter};
  }

  void begin_calls() override {
    background_.take();  // of the empty spans that calibrated it
    if (!follows_spans()) background_.begin();
  }

  void end_calls() override {
    if (!follows_spans()) background_.end();
  }

  void end_window(std::vector<ProbeValue>& values) override {
    std::array<double, fields> sums{};
    double reading_ns = 0;
    for (Thread& thread : threads_) {
      const auto totals = thread.take();
      for (std::size_t i = 0; i < fields; ++i) sums[i] += static_cast<double>(totals[i].count.value);
      reading_ns += totals[cpu_ns].reading_cost;
    }
    const BackgroundUse more = background_.take();
    const double used_ns = net_of_reading(sums[cpu_ns] + more.cpu.ns(), reading_ns, false);
    const double user_share = more.cpu.ns() > 0 ? more.user_us / (more.user_us + more.system_us)
                                                : sums[user_us] / (sums[user_us] + sums[system_us]);
    if (std::isnan(used_ns * user_share))
      notes_.insert("CPU times are unavailable: the timed spans are shorter than reading them takes");
    if (more.cpu.children_ns > 0) notes_.insert("rusage.peak.rss leaves out its child processes");
    if (more.cpu.ns() > 0 && !follows_spans()) {
      notes_.insert(
          "With several benchmark threads, what they start is counted during invocation fixtures and "
          "pauses too");
    }

    const auto add = [&values](const char* label, const char* unit, double amount) {
      values.push_back({label, unit, ProbeKind::per_operation, amount});
    };
    add("rusage.cpu.norm", "ns/op", used_ns);
    add("rusage.user.norm", "ns/op", used_ns * user_share);
    add("rusage.system.norm", "ns/op", used_ns * (1 - user_share));
    add("rusage.faults.minor.norm", "#/op", sums[minor_faults] + more.minor_faults);
    add("rusage.faults.major.norm", "#/op", sums[major_faults] + more.major_faults);
    add("rusage.switches.voluntary.norm", "#/op", sums[waits] + more.waits);
    add("rusage.switches.involuntary.norm", "#/op", sums[preemptions] + more.preemptions);
    values.push_back({"rusage.peak.rss", "MiB", ProbeKind::max, peak_rss_mib()});
  }

 private:
  class Thread final : public SpanCounter {
   public:
    explicit Thread(RusageProbe& owner) : SpanCounter(fields), owner_(owner) {}

    void resume() override {
      if (owner_.follows_spans()) owner_.background_.begin();
      SpanCounter::resume();
    }

    void pause() override {
      SpanCounter::pause();
      if (owner_.follows_spans()) owner_.background_.end();
    }

   private:
    void read(std::span<Count> counts) override {
      // The CPU clock comes first: reading it brings the times of getrusage up to date.
      const std::int64_t cpu = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
      rusage usage{};
      getrusage(RUSAGE_THREAD, &usage);
      counts[cpu_ns].value = cpu;
      counts[user_us].value = nanoseconds_of(usage.ru_utime) / 1000;
      counts[system_us].value = nanoseconds_of(usage.ru_stime) / 1000;
      counts[minor_faults].value = usage.ru_minflt;
      counts[major_faults].value = usage.ru_majflt;
      counts[waits].value = usage.ru_nvcsw;
      counts[preemptions].value = usage.ru_nivcsw;
      ++readings_;
      for (Count& count : counts) count.enabled = count.running = readings_;
    }

    RusageProbe& owner_;
    std::uint64_t readings_ = 0;
  };

  // With several benchmark threads there is no telling whose span some background work belongs to.
  bool follows_spans() const { return threads_.size() == 1; }

  std::deque<Thread> threads_;
  BackgroundCounter background_{BackgroundCounter::Detail::everything};
};

}  // namespace

double scaled(const Count& count) {
  if (count.running == 0) return not_a_number;
  return static_cast<double>(count.value) *
         (static_cast<double>(count.enabled) / static_cast<double>(count.running));
}

double net_of_reading(double total, double cost, bool cost_is_exact) {
  const double net = total - cost;
  if (net < cost && !cost_is_exact) return not_a_number;
  return net < 0 ? 0 : net;
}

SpanCounter::SpanCounter(std::size_t counters)
    : start_(counters), end_(counters), sums_(counters), empty_span_(counters) {
  counters_of_thread.push_back(this);
}

SpanCounter::~SpanCounter() { std::erase(counters_of_thread, this); }

void SpanCounter::pause() {
  read(end_);
  ++spans_;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    sums_[i].value += end_[i].value - start_[i].value;
    sums_[i].enabled += end_[i].enabled - start_[i].enabled;
    sums_[i].running += end_[i].running - start_[i].running;
  }
}

std::vector<SpanCounter::Total> SpanCounter::take() {
  std::vector<Total> totals(sums_.size());
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    totals[i] = {std::exchange(sums_[i], {}), static_cast<double>(spans_) * empty_span_[i]};
  }
  spans_ = 0;
  return totals;
}

void SpanCounter::calibrate_thread() {
  constexpr std::size_t wanted = 51;
  constexpr int most_tries = 10'000;            // long enough for multiplexed counters to get their turn
  std::map<double*, std::vector<double>> seen;  // by the cost that they will give
  bool enough = false;
  for (int tries = 0; tries < most_tries && !enough; ++tries) {
    run_empty_span();
    enough = true;
    for (SpanCounter* counter : counters_of_thread) {
      const std::vector<Total> totals = counter->take();
      for (std::size_t i = 0; i < totals.size(); ++i) {
        std::vector<double>& costs = seen[&counter->empty_span_[i]];
        if (totals[i].count.running != 0) costs.push_back(scaled(totals[i].count));
        enough = enough && costs.size() >= wanted;
      }
    }
  }
  for (auto& [cost, costs] : seen) *cost = median(costs);
}

std::unique_ptr<Probe> make_rusage_probe() { return std::make_unique<RusageProbe>(); }

}  // namespace benchrun::runner
