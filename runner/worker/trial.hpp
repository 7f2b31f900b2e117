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
  void announce_ready();
  void announce_finished();
  // Runs once all calls of the window have returned, while all threads wait.
  void end_calls();
  bool all_ready() const { return ready_ == threads_.size(); }
  bool all_finished() const { return finished_ == threads_.size(); }

 private:
  bool is_measuring() const { return window_ && !window_->warmup; }
  auto probes_of_window() const { return std::span(probes_).first(is_measuring() ? probes_.size() : 0); }
  void run_thread(std::uint32_t index) noexcept;
  void tear_down_if_skipped(std::uint32_t index);
  void require_time_to_evict() const;
  bool stops_with_first_thread() const;
  // Comparisons make no use of it, and their windows are short.
  bool counts_background() const {
    return is_measuring() && (!request.directed || !request.emulator.empty());
  }
  void report_window();
  Direction next_window();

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
