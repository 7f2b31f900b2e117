#pragma once

#include "worker/cache_evictor.hpp"
#include "worker/context.hpp"
#include "worker/detour_counter.hpp"
#include "worker/pacer.hpp"
#include "worker/stop_timer.hpp"

namespace benchrun::runner {

class TrialThread;

// All iterations of one benchmark in this process, on one fixed set of threads.
class Trial : public TrialState {
 public:
  Trial(const ForkRequest& fork_request, const TrialSpec& trial, Manifest& plugin_manifest,
        HostLink& host_link);
  ~Trial();

  // The calling thread is the first benchmark thread, so a one-thread benchmark has a one-thread process.
  void run();
  TrialSummary summary();

  // Reports the window that has ended and chooses the next. Runs while all threads wait.
  void advance() noexcept;
  bool has_window() const { return window_.has_value(); }
  const Window& window() const { return *window_; }

  bool starts_together() const { return spec.settings.sync_iterations || window_->calls != 0; }
  // Null unless the threads must agree on how many calls fill this window.
  EqualCalls* equal_calls() { return equal_calls_ && window_->calls == 0 ? &*equal_calls_ : nullptr; }

  void announce_ready() {
    for (const auto& probe : probes_of_window()) probe->ready_thread();
    if (++arrived_ == (starts_together() ? threads_.size() : 1) && !window_->warmup) {
      for (const auto& probe : probes_) probe->begin_calls();
      if (counts_background()) background_.begin();
    }
    // Not earlier: fixtures must never run beside a handler.
    if (timer_) timer_->enable();
    if (++ready_ != threads_.size() || !timer_) return;
    if (window_->calls == 0) {
      timer_->ring_in(std::chrono::nanoseconds(window_->duration_ns));
    } else if (stopping() && !stop_handlers.all.empty()) {
      timer_->ring_in({});
    }
  }

  void announce_finished() {
    const std::size_t finished = ++finished_;
    if (finished != threads_.size() && !(finished == 1 && stops_with_first_thread())) return;
    const bool is_news = !stopping();
    set_stopping(true);
    if (is_news && threads_.size() > 1 && !stop_handlers.all.empty()) timer_->ring_in({});
  }

  // Runs once all calls of the window have returned, while all threads wait.
  void end_calls() {
    if (counts_background()) background_.end();
    for (const auto& probe : probes_of_window()) probe->end_calls();
    if (!timer_) return;
    timer_->disable();
    if (!ended()) stop_handlers.resume();
  }

  bool all_ready() const { return ready_ == threads_.size(); }
  bool all_finished() const { return finished_ == threads_.size(); }

 private:
  bool is_measuring() const { return window_ && !window_->warmup; }
  std::span<const std::unique_ptr<Probe>> probes_of_window() const {
    return std::span(probes_).first(is_measuring() ? probes_.size() : 0);
  }
  void run_thread(std::uint32_t index) noexcept;
  void tear_down_if_skipped(std::uint32_t index);

  void require_time_to_evict() const {
    constexpr double largest_share_of_timeout = 0.1;
    const std::uint64_t calls = std::max(window_->calls, window_->calls_per_sample);
    const Settings& settings = spec.settings;
    const double needed_ns = static_cast<double>(calls) * static_cast<double>(evictor_->fastest_ns());
    if (calls <= 1 || needed_ns <= largest_share_of_timeout * static_cast<double>(settings.timeout.ns))
      return;
    throw std::runtime_error("emptying the caches for a batch of " + std::to_string(calls) +
                             " calls would take " + std::to_string(std::llround(needed_ns / 1e9)) +
                             " s, over a tenth of the timeout; make fewer calls at a time, or raise -to");
  }

  // Without a deadline, threads that wait for each other can go on until the first has made all its calls.
  bool stops_with_first_thread() const {
    return window_->calls != 0 && threads_.size() > 1 && !stop_handlers.all.empty();
  }

  // Comparisons make no use of it, and their windows are short.
  bool counts_background() const {
    return is_measuring() && (!request.directed || !request.emulator.empty());
  }
  void report_window();

  Direction next_window() {
    if (is_measured && request.directed) return link.await_direction();

    const Settings& settings = spec.settings;
    Window window{.warmup = windows_begun_ < settings.warmup.count};
    const std::int64_t index = window.warmup ? windows_begun_ : windows_begun_ - settings.warmup.count;
    if (!window.warmup && (!is_measured || index >= settings.measurement.count)) return std::nullopt;

    const IterationSettings& iteration = window.warmup ? settings.warmup : settings.measurement;
    const Mode mode = spec.id.mode;
    window.iteration = index;
    window.duration_ns = mode == Mode::ss ? 0 : iteration.time.ns;
    window.calls = mode == Mode::ss ? iteration.batch_size : 0;
    window.calls_per_sample = mode == Mode::sample ? iteration.batch_size : 0;
    return window;
  }

  // Clear of the stop flag, which ends the base class.
  alignas(128) std::vector<std::unique_ptr<Probe>> probes_;
  DetourCounter detours_;
  std::vector<std::unique_ptr<TrialThread>> threads_;
  std::optional<CacheEvictor> evictor_;
  std::optional<StopTimer> timer_;
  std::optional<EqualCalls> equal_calls_;
  std::mutex attaching_;
  ThreadBarrier leaving_;  // unlike `barrier`, a skip does not break it
  bool skipped_ = false;
  Direction window_;
  std::int64_t windows_begun_ = 0;
  std::int64_t window_start_ns_ = 0;
  std::int64_t window_start_cpu_ns_ = 0;
  BackgroundCounter background_{BackgroundCounter::Detail::cpu_time};
  BackgroundCounter background_of_life_{BackgroundCounter::Detail::cpu_time};
  std::int64_t copied_pages_ = 0;
  alignas(128) std::atomic<std::size_t> ready_{0};
  std::atomic<std::size_t> arrived_{0};  // as `ready_`, but the others do not start by it
  std::atomic<std::size_t> finished_{0};
};

}  // namespace benchrun::runner
