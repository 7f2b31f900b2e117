#pragma once

#include <benchrun/abi.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "worker/host_link.hpp"
#include "worker/manifest.hpp"
#include "worker/state_table.hpp"
#include "worker/stop_handlers.hpp"
#include "worker/thread_barrier.hpp"

namespace benchrun::runner {

// What the threads of one trial share: its description, its states, and whether it has ended early.
class TrialState {
 public:
  enum class Role {
    measured,
    warmup  // for the sake of another benchmark: nothing but a failure is reported
  };

  TrialState(const ForkRequest& fork_request, const TrialSpec& trial, Manifest& plugin_manifest,
             HostLink& host_link, Role its_role);

  const ForkRequest& request;
  const TrialSpec& spec;
  Manifest& manifest;
  HostLink& link;
  const Role role;
  const Benchmark benchmark;
  const std::vector<benchrun_thread_info> assignments;
  const std::vector<StateRow> states;
  ThreadBarrier barrier;
  StopHandlers stop_handlers;
  std::function<void()> on_early_end;  // set before any thread starts

  const benchrun_run_info* run_info() const { return &run_info_; }
  bool is_cold() const { return run_info_.cold != 0; }

  // Tells the host that a step begins, which may take `planned_ns` and the timeout.
  void enter(Phase phase, std::int64_t planned_ns = 0);

  // The first of these to be called decides the outcome, and releases every waiting thread.
  void fail(const std::string& message) { end(false, message); }
  void skip(const std::string& reason) { end(true, reason); }
  bool ended() const { return outcome_.load(std::memory_order_relaxed) != Outcome::running; }
  bool failed() const { return outcome_ == Outcome::failed; }

  const std::uint32_t* stop_flag() const { return &stop_flag_; }
  bool stopping() const { return __atomic_load_n(&stop_flag_, __ATOMIC_RELAXED) != 0; }
  void set_stopping(bool stop) { __atomic_store_n(&stop_flag_, stop ? 1 : 0, __ATOMIC_SEQ_CST); }

  void set_metric(std::uint32_t thread, const char* name, const char* unit, MetricKind kind, double value);
  void set_label(const char* text);
  TrialSummary summary();

 private:
  enum class Outcome { running, failed, skipped };

  void end(bool skipped, const std::string& message);

  benchrun_iteration_settings warmup_info_;
  benchrun_iteration_settings measurement_info_;
  benchrun_run_info run_info_;
  std::mutex summary_mutex_;
  TrialSummary summary_;
  // Read on every call of a polling body, so kept clear of anything that is written.
  alignas(128) std::uint32_t stop_flag_ = 0;
  std::atomic<Outcome> outcome_{Outcome::running};
};

}  // namespace benchrun::runner
