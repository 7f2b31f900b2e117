#include "profilers/counting/usage_counter.hpp"

#include <sys/resource.h>

#include <array>
#include <cmath>
#include <ctime>

namespace benchrun::runner {
namespace {

enum Field { cpu_ns, user_us, system_us, minor_faults, major_faults, waits, preemptions, fields };

}  // namespace

class UsageCounter::Thread final : public SpanCounter {
 public:
  explicit Thread(UsageCounter& owner) : SpanCounter(fields), owner_(owner) {}

  void resume() override {
    if (counts_background) owner_.background_.begin();
    SpanCounter::resume();
  }

  void pause() override {
    SpanCounter::pause();
    if (counts_background) owner_.background_.end();
  }

  bool counts_background = true;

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

  UsageCounter& owner_;
  std::uint64_t readings_ = 0;
};

UsageCounter::UsageCounter() = default;
UsageCounter::~UsageCounter() = default;

ThreadProbe& UsageCounter::attach_thread() {
  threads_.push_back(std::make_unique<Thread>(*this));
  for (const auto& thread : threads_) thread->counts_background = follows_spans();
  return *threads_.back();
}

void UsageCounter::begin_calls() {
  background_.take();  // of the empty spans that calibrated it
  if (!follows_spans()) background_.begin();
}

void UsageCounter::end_calls() {
  if (!follows_spans()) background_.end();
}

Usage UsageCounter::take() {
  std::array<double, fields> sums{};
  double reading_ns = 0;
  for (const auto& thread : threads_) {
    const auto totals = thread->take();
    for (std::size_t i = 0; i < fields; ++i) sums[i] += static_cast<double>(totals[i].count.value);
    reading_ns += totals[cpu_ns].reading_cost;
  }
  const BackgroundUse more = background_.take();
  if (more.cpu.ns() > 0) {
    sums[user_us] = more.user_us;
    sums[system_us] = more.system_us;
  }
  return {.cpu_ns = net_of_reading(sums[cpu_ns] + more.cpu.ns(), reading_ns, false),
          .user_share = sums[user_us] / (sums[user_us] + sums[system_us]),
          .minor_faults = sums[minor_faults] + more.minor_faults,
          .major_faults = sums[major_faults] + more.major_faults,
          .waits = sums[waits] + more.waits,
          .preemptions = sums[preemptions] + more.preemptions,
          .background = more.cpu};
}

}  // namespace benchrun::runner
