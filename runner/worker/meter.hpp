#pragma once

#include <sys/resource.h>

#include "profilers/probe.hpp"
#include "stats/histogram.hpp"
#include "worker/cache_evictor.hpp"
#include "worker/detour_counter.hpp"
#include "worker/pacer.hpp"

namespace benchrun::runner {

// Times the batches of one thread in one window.
class Meter {
 public:
  // With an `evictor`, each call is timed alone and starts cold. Any `detours` are counted in the first
  // batches.
  Meter(const Member& member, CacheEvictor* evictor, DetourCounter* detours)
      : own_spans_(member.has(BENCHRUN_OWN_SPANS)),
        manual_(member.has(BENCHRUN_MANUAL_TIME)),
        polls_(member.has(BENCHRUN_POLLS_STOP_FLAG)),
        evictor_(evictor),
        detours_(detours),
        pacer_(polls_ || is_cold() ? 1 : member.declared.max_batch_calls, member.declared.max_batch_ns) {}

  bool is_cold() const { return evictor_ != nullptr; }

  void add_probe(ThreadProbe& probe) {
    probes_.push_back(&probe);
    if (probe.needs_fixed_batches()) pacer_.fix_batches();
  }

  // This and next_batch() return the size of the batch that they have begun; 0 means that the window is over.
  std::uint64_t begin_window(const Window& window) {
    window_ = window;
    // Where the stop flag ends the window, its batches of one call need no clock between them.
    one_long_span_ = spans_whole(window);
    reading = {};
    was_given_time = false;
    sample_ns_ = 0;
    waited_ns_ = 0;
    if (window.calls_per_sample != 0) histogram.clear();
    pacer_.begin(window);
    if (detours_ != nullptr && !detours_->begin_window(window)) stop_counting_detours();
    waits_at_start_ = voluntary_waits();
    cpu_start_ = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    batch_start_ = window_start_ = read_clock_ns();
    return begin_batch();
  }

  std::uint64_t next_batch(std::uint64_t calls_made, bool stopping) {
    reading.calls += calls_made;
    if (one_long_span_ && running_ && (window_.calls != 0 ? reading.calls < window_.calls : !stopping))
      return 1;

    const bool was_running = running_;
    stop_clock();
    const std::int64_t now = was_running ? span_end_ : read_clock_ns();
    reading.ns += batch_ns_;
    sample_ns_ += batch_ns_;
    if (detours_ != nullptr &&
        !detours_->end_batch(one_long_span_ ? reading.calls : calls_made, batch_ns_, now - window_start_)) {
      stop_counting_detours();
    }

    const std::uint64_t sample_calls =
        pacer_.end_batch(calls_made, now - batch_start_, now - window_start_, stopping);
    batch_start_ = now;
    if (sample_calls != 0) {
      // A batch may have made more calls than it was asked for.
      const double scale = static_cast<double>(window_.calls_per_sample) / static_cast<double>(sample_calls);
      histogram.record(static_cast<std::uint64_t>(std::min(sample_ns_ * scale + 0.5, 0x1p63)));
      sample_ns_ = 0;
    }
    const bool made_all_calls = window_.calls != 0 && reading.calls >= window_.calls;
    if (pacer_.batch_calls() != 0 && !made_all_calls) return begin_batch();
    reading.wall_ns = now - window_start_ - waited_ns_;
    reading.cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_start_;
    reading.blocked = voluntary_waits() != waits_at_start_;
    if (detours_ != nullptr) stop_counting_detours();
    return 0;
  }

  // Unless it is `timed`, the wait is left out of the reading. `wait` is told how long the window has lasted.
  template <class Wait>
  void wait_for_others(bool timed, Wait wait) {
    if (timed) return wait(read_clock_ns() - window_start_);
    stop_clock();
    const long waits_before = voluntary_waits();
    const std::int64_t start = read_clock_ns();
    wait(start - window_start_);
    const std::int64_t waited_ns = read_clock_ns() - start;
    waited_ns_ += waited_ns;
    batch_start_ += waited_ns;
    waits_at_start_ += voluntary_waits() - waits_before;
  }

  void start_clock() {
    if (running_) return;
    if (is_cold()) evictor_->evict();
    running_ = true;
    ++reading.spans;
    if (!window_.warmup) {
      for (ThreadProbe* probe : probes_) probe->resume();
    }
    if (detours_ != nullptr) detours_->resume();
    span_start_ = read_clock_ns();
  }

  void stop_clock() {
    if (!running_) return;
    span_end_ = read_clock_ns();
    running_ = false;
    if (detours_ != nullptr) detours_->pause();
    if (!window_.warmup) {
      for (auto probe = probes_.rbegin(); probe != probes_.rend(); ++probe) (*probe)->pause();
    }
    if (!manual_) batch_ns_ += static_cast<double>(span_end_ - span_start_);
  }

  void add_manual_time(double ns) {
    batch_ns_ += manual_ ? ns : 0;
    was_given_time = true;
  }
  void note_param_lookup() { reading.param_lookups += running_ ? 1 : 0; }

  // Whether only the stop flag can end this window's batches, so that they need not come back one by one.
  bool runs_until_stopped(const Window& window) const { return spans_whole(window) && window.calls == 0; }

  // Of the current window.
  ThreadReading reading;
  stats::Histogram histogram;
  bool was_given_time = false;

 private:
  static long voluntary_waits() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
  }

  bool spans_whole(const Window& window) const {
    return polls_ && !own_spans_ && !is_cold() && window.calls_per_sample == 0;
  }

  std::uint64_t begin_batch() {
    batch_ns_ = 0;
    const std::uint64_t calls = pacer_.batch_calls();
    if (!own_spans_) start_clock();
    return calls;
  }

  void stop_counting_detours() { std::exchange(detours_, nullptr)->stop(); }

  const bool own_spans_;
  const bool manual_;
  const bool polls_;
  CacheEvictor* const evictor_;
  DetourCounter* detours_;
  Pacer pacer_;
  std::vector<ThreadProbe*> probes_;

  Window window_;
  bool one_long_span_ = false;
  bool running_ = false;
  std::int64_t window_start_ = 0;
  std::int64_t waited_ns_ = 0;
  std::int64_t batch_start_ = 0;
  std::int64_t span_start_ = 0;
  std::int64_t span_end_ = 0;
  double batch_ns_ = 0;
  double sample_ns_ = 0;
  std::int64_t cpu_start_ = 0;
  long waits_at_start_ = 0;
};

}  // namespace benchrun::runner
