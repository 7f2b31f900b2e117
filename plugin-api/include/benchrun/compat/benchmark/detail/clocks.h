// The runner's clock, and where it is wanted a CPU clock that starts and stops with it.
#pragma once

#include <benchrun/abi.h>
#include <time.h>

#include <cstddef>
#include <cstdint>

namespace benchmark {
namespace benchrun_detail {

inline std::int64_t read_clock_ns(clockid_t id) {
  timespec now{};
  clock_gettime(id, &now);
  return std::int64_t{now.tv_sec} * 1000000000 + now.tv_nsec;
}

// The runner then empties the caches whenever the clock starts.
inline bool is_cold(const benchrun_context& context) {
  return context.run_info->size > offsetof(benchrun_run_info, cold) && context.run_info->cold != 0;
}

// In these modes the size of a batch is part of what is measured, so it is the runner's to choose.
inline bool batches_are_measured(const benchrun_context& context) {
  return context.run_info->mode == BENCHRUN_MODE_SS || context.run_info->mode == BENCHRUN_MODE_SAMPLE;
}

enum class CpuClock { none, thread, process };

class Clocks {
 public:
  Clocks(benchrun_context& context, CpuClock cpu, bool manual_time)
      : context_(context), cpu_(cpu), manual_time_(manual_time) {}

  // The new batch starts with the clocks running if it is `timed`.
  std::int64_t next_batch(std::int64_t made, bool timed) {
    // Reading the CPU clock is a system call, which would show in a short batch. It also lets another thread
    // have the CPU, which must show in a long one.
    const bool reads_untimed = cpu_ != CpuClock::none && batches_are_measured(context_) && !is_cold(context_);
    if (reads_untimed) context_.stop_clock(&context_);
    stop_cpu_clock();
    if (is_measured_) measured_calls_ += made;
    // Keeps the runner from refusing a missing time, which the trial can explain better.
    if (manual_time_ && made != 0) context_.add_manual_time(&context_, 0);
    const auto asked =
        static_cast<std::int64_t>(context_.next_batch(&context_, static_cast<std::uint64_t>(made)));
    is_measured_ = (context_.batch_flags & BENCHRUN_BATCH_WARMUP) == 0;
    if (asked == 0) return 0;
    if (!timed || reads_untimed) context_.stop_clock(&context_);
    if (timed && cpu_ != CpuClock::none) start();
    return asked;
  }

  void start() {
    // Emptying the caches must not count as CPU time.
    if (is_cold(context_)) context_.start_clock(&context_);
    if (cpu_ != CpuClock::none && !cpu_runs_) {
      cpu_runs_ = true;
      cpu_start_ns_ = read_cpu_ns();
    }
    context_.start_clock(&context_);
  }

  void stop() {
    context_.stop_clock(&context_);
    stop_cpu_clock();
  }

  // Both leave out the warmup.
  std::int64_t measured_calls() const { return measured_calls_; }
  std::int64_t measured_cpu_ns() const { return measured_cpu_ns_; }

 private:
  void stop_cpu_clock() {
    if (cpu_runs_ && is_measured_) measured_cpu_ns_ += read_cpu_ns() - cpu_start_ns_;
    cpu_runs_ = false;
  }

  std::int64_t read_cpu_ns() const {
    return read_clock_ns(cpu_ == CpuClock::process ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID);
  }

  benchrun_context& context_;
  const CpuClock cpu_;
  const bool manual_time_;
  bool is_measured_ = false;
  bool cpu_runs_ = false;
  std::int64_t cpu_start_ns_ = 0;
  std::int64_t measured_cpu_ns_ = 0;
  std::int64_t measured_calls_ = 0;
};

}  // namespace benchrun_detail
}  // namespace benchmark
