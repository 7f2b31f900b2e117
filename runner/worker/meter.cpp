#include "worker/meter.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

namespace benchrun::runner {
namespace {

long voluntary_waits() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

}  // namespace

Meter::Meter(const Member& member, CacheEvictor* evictor)
    : own_spans_(member.has(BENCHRUN_OWN_SPANS)),
      manual_(member.has(BENCHRUN_MANUAL_TIME)),
      polls_(member.has(BENCHRUN_POLLS_STOP_FLAG)),
      evictor_(evictor),
      pacer_(polls_ || is_cold() ? 1 : member.declared.max_batch_calls, member.declared.max_batch_ns) {}

std::uint64_t Meter::begin_window(const Window& window) {
  window_ = window;
  // Where the stop flag ends the window, its batches of one call need no clock between them.
  one_long_span_ = spans_whole(window);
  reading_ = {};
  given_time_ = false;
  sample_ns_ = 0;
  waited_ns_ = 0;
  if (window.calls_per_sample != 0) histogram_.clear();
  pacer_.begin(window);
  if (detours_ != nullptr && !detours_->begin_window(window)) stop_counting_detours();
  waits_at_start_ = voluntary_waits();
  cpu_start_ = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  batch_start_ = window_start_ = read_clock_ns();
  return begin_batch();
}

std::uint64_t Meter::begin_batch() {
  batch_ns_ = 0;
  const std::uint64_t calls = pacer_.batch_calls();
  if (!own_spans_) start_clock();
  return calls;
}

std::uint64_t Meter::next_batch(std::uint64_t calls_made, bool stopping) {
  reading_.calls += calls_made;
  if (one_long_span_ && running_ && (window_.calls != 0 ? reading_.calls < window_.calls : !stopping))
    return 1;

  const bool was_running = running_;
  stop_clock();
  const std::int64_t now = was_running ? span_end_ : read_clock_ns();
  reading_.ns += batch_ns_;
  sample_ns_ += batch_ns_;
  if (detours_ != nullptr &&
      !detours_->end_batch(one_long_span_ ? reading_.calls : calls_made, batch_ns_, now - window_start_)) {
    stop_counting_detours();
  }

  const std::uint64_t sample_calls =
      pacer_.end_batch(calls_made, now - batch_start_, now - window_start_, stopping);
  batch_start_ = now;
  if (sample_calls != 0) {
    // A batch may have made more calls than it was asked for.
    const double scale = static_cast<double>(window_.calls_per_sample) / static_cast<double>(sample_calls);
    histogram_.record(static_cast<std::uint64_t>(std::min(sample_ns_ * scale + 0.5, 0x1p63)));
    sample_ns_ = 0;
  }
  const bool made_all_calls = window_.calls != 0 && reading_.calls >= window_.calls;
  if (pacer_.batch_calls() != 0 && !made_all_calls) return begin_batch();
  end_window(now);
  return 0;
}

void Meter::wait_for_others(bool timed, const std::function<void(std::int64_t)>& wait) {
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

void Meter::start_clock() {
  if (running_) return;
  if (is_cold()) evictor_->evict();
  running_ = true;
  ++reading_.spans;
  if (!window_.warmup) {
    for (ThreadProbe* probe : probes_) probe->resume();
  }
  if (detours_ != nullptr) detours_->resume();
  span_start_ = read_clock_ns();
}

void Meter::stop_clock() {
  if (!running_) return;
  span_end_ = read_clock_ns();
  running_ = false;
  if (detours_ != nullptr) detours_->pause();
  if (!window_.warmup) {
    for (auto probe = probes_.rbegin(); probe != probes_.rend(); ++probe) (*probe)->pause();
  }
  if (!manual_) batch_ns_ += static_cast<double>(span_end_ - span_start_);
}

void Meter::stop_counting_detours() { std::exchange(detours_, nullptr)->stop(); }

void Meter::end_window(std::int64_t now) {
  reading_.wall_ns = now - window_start_ - waited_ns_;
  reading_.cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_start_;
  reading_.blocked = voluntary_waits() != waits_at_start_;
  if (detours_ != nullptr) stop_counting_detours();
}

}  // namespace benchrun::runner
