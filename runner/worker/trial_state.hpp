#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>

#include "worker/host_link.hpp"
#include "worker/manifest.hpp"

namespace benchrun::runner {

// A barrier that a failure can break. Waiters wake without taking a lock, which would let threads that are
// already running starve the rest.
class ThreadBarrier {
 public:
  explicit ThreadBarrier(std::uint32_t threads) : threads_(threads) {}

  // The last thread to arrive runs `alone` before any goes on. False once broken.
  template <class Work = void (*)()>
  bool meet(Work alone = [] {}) {
    const std::uint32_t round = round_.load();
    if (broken_) return false;
    if (arrived_.fetch_add(1) + 1 == threads_) {
      alone();
      arrived_ = 0;
      next_round();
    }
    // std::atomic::wait would do, but it loses wake-ups in the libstdc++ versions that we support.
    while (round_.load() == round)
      syscall(SYS_futex, &round_, FUTEX_WAIT_PRIVATE, round, nullptr, nullptr, 0);
    return !broken_;
  }

  void break_up() {
    broken_ = true;
    next_round();
  }

 private:
  void next_round() {
    ++round_;
    if (threads_ > 1) syscall(SYS_futex, &round_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
  }

  std::uint32_t threads_;
  std::atomic<std::uint32_t> arrived_{0};
  std::atomic<std::uint32_t> round_{0};
  std::atomic<bool> broken_{false};
};

struct StateInstance {
  std::uint32_t owner = 0;  // the first thread that uses it; it runs the fixtures
  std::unique_ptr<void, void (*)(void*)> block{nullptr, std::free};
  void* memory = nullptr;  // within `block`
  bool set_up = false;
};

// One state type, and which instance of it each thread sees.
struct StateRow {
  const StateType* type;
  bool shared;                            // between threads
  std::vector<StateInstance*> by_thread;  // null where a thread's member does not use the type
  std::vector<std::unique_ptr<StateInstance>> instances;

  // The instance whose fixtures a thread runs, or null.
  StateInstance* owned_by(std::uint32_t thread) const {
    return by_thread[thread] != nullptr && by_thread[thread]->owner == thread ? by_thread[thread] : nullptr;
  }
};

// What a trial's states have given to on_stop. All are added during setup, before any runs.
struct StopHandlers {
  struct Handler {
    benchrun_context* context;
    benchrun_fixture wake;
    benchrun_fixture resume;
    void* data;
  };

  std::vector<Handler> all;
  bool has_woken = false;

  void wake() {
    has_woken = true;
    for (const Handler& handler : all) handler.wake(handler.context, handler.data);
  }

  // Does nothing unless wake() has run since the last time.
  void resume() {
    if (!std::exchange(has_woken, false)) return;
    for (const Handler& handler : all) {
      if (handler.resume != nullptr) handler.resume(handler.context, handler.data);
    }
  }
};

inline constexpr std::size_t longest_message = 16384;

// Threads fill the first group member by member, then the second, and so on.
// `threads` is a multiple of the distribution's sum.
inline std::vector<benchrun_thread_info> assign_threads(int threads, const std::vector<int>& distribution) {
  benchrun_thread_info next{.size = sizeof next};
  next.count = threads;
  next.count_in_group = std::accumulate(distribution.begin(), distribution.end(), 0);
  next.group_count = next.count / next.count_in_group;
  next.member_count = distribution.size();

  std::vector<benchrun_thread_info> assignments;
  for (; next.group_index < next.group_count; ++next.group_index) {
    for (next.member_index = 0; next.member_index < next.member_count; ++next.member_index) {
      next.count_in_member = distribution[next.member_index];
      for (next.index_in_member = 0; next.index_in_member < next.count_in_member; ++next.index_in_member) {
        next.index = assignments.size();
        next.index_in_group = next.index % next.count_in_group;
        assignments.push_back(next);
      }
    }
  }
  return assignments;
}

inline Scope scope_of(const StateType& type, const ScopeOverrides& overrides) {
  auto scope = static_cast<Scope>(type.declared.scope);
  for (const auto& [name, chosen] : overrides) {
    if (name == type.declared.name) scope = chosen;
  }
  return scope;
}

// In the order of setup.
inline std::vector<StateRow> lay_out_states(const Benchmark& benchmark,
                                            const std::vector<benchrun_thread_info>& assignments,
                                            const ScopeOverrides& overrides) {
  std::vector<StateRow> rows;
  for (const auto& type : benchmark.states) {
    const Scope scope = scope_of(*type, overrides);
    StateRow row{type.get(), scope != Scope::thread, std::vector<StateInstance*>(assignments.size()), {}};
    std::map<std::uint32_t, StateInstance*> by_sharers;
    for (const benchrun_thread_info& assignment : assignments) {
      const auto& used = benchmark.members[assignment.member_index].states;
      if (std::find(used.begin(), used.end(), type) == used.end()) continue;
      const std::uint32_t sharers = scope == Scope::thread  ? assignment.index
                                    : scope == Scope::group ? assignment.group_index
                                                            : 0;
      StateInstance*& instance = by_sharers[sharers];
      if (instance == nullptr) {
        instance = row.instances.emplace_back(std::make_unique<StateInstance>()).get();
        instance->owner = assignment.index;
      }
      row.by_thread[assignment.index] = instance;
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

inline benchrun_iteration_settings described(const IterationSettings& settings, Mode mode) {
  return {.size = sizeof(benchrun_iteration_settings),
          .count = static_cast<std::uint64_t>(settings.count),
          .time_ns = static_cast<std::uint64_t>(mode == Mode::ss ? 0 : settings.time.ns),
          .batch_size = static_cast<std::uint64_t>(settings.batch_size)};
}

inline Benchmark benchmark_for(const TrialSpec& spec, Manifest& manifest) {
  Benchmark benchmark = manifest.benchmark(spec.id.name);
  if (benchmark.members.size() == spec.distribution.size()) return benchmark;
  throw std::runtime_error("the group has other members in this fork than when it was listed");
}

// What the threads of one trial share: its description, its states, and whether it has ended early.
class TrialState {
 public:
  TrialState(const ForkRequest& fork_request, const TrialSpec& trial, Manifest& plugin_manifest,
             HostLink& host_link)
      : request(fork_request),
        spec(trial),
        manifest(plugin_manifest),
        link(host_link),
        benchmark(benchmark_for(spec, manifest)),
        assignments(assign_threads(spec.id.threads, spec.distribution)),
        states(lay_out_states(benchmark, assignments, request.scopes)),
        barrier(assignments.size()),
        warmup_info(described(spec.settings.warmup, spec.id.mode)),
        measurement_info(described(spec.settings.measurement, spec.id.mode)),
        run_info{.size = sizeof(benchrun_run_info),
                 .name = spec.id.name.c_str(),
                 .warmup = &warmup_info,
                 .measurement = &measurement_info,
                 .seed = request.seed,
                 .ops_per_invocation = static_cast<std::uint64_t>(spec.settings.ops_per_invocation),
                 .timeout_ns = static_cast<std::uint64_t>(spec.settings.timeout.ns),
                 .time_unit_ns = static_cast<std::uint64_t>(nanoseconds_in(spec.settings.unit)),
                 .mode = static_cast<std::uint32_t>(spec.id.mode),
                 .forks = static_cast<std::uint32_t>(spec.settings.forks),
                 .warmup_forks = static_cast<std::uint32_t>(spec.settings.warmup_forks),
                 .sync_iterations = spec.settings.sync_iterations ? 1U : 0U,
                 .cold = spec.settings.cold && is_measured ? 1U : 0U} {}

  const ForkRequest& request;
  const TrialSpec& spec;
  Manifest& manifest;
  HostLink& link;
  // Any other than the request's own trial is a warmup for that, and reports nothing but a failure.
  const bool is_measured = request.trial && &spec == &*request.trial;
  const Benchmark benchmark;
  const std::vector<benchrun_thread_info> assignments;
  const std::vector<StateRow> states;
  ThreadBarrier barrier;
  StopHandlers stop_handlers;
  const benchrun_iteration_settings warmup_info;
  const benchrun_iteration_settings measurement_info;
  const benchrun_run_info run_info;
  std::function<void()> on_early_end;  // set before any thread starts
  TrialSummary declared;               // the metrics and the label
  std::mutex declaring;                // for those, and for adding a stop handler

  // Tells the host that a step begins, which may take `planned_ns` and the timeout.
  void enter(Phase phase, std::int64_t planned_ns = 0) {
    const std::int64_t allowance_ns = planned_ns + spec.settings.timeout.ns;
    if (is_measured) return link.enter(phase, allowance_ns);
    link.enter(Phase::other_warmup, allowance_ns, spec.id.name);
  }

  // The first of these to be called decides the outcome, and releases every waiting thread.
  void fail(const std::string& message) { end(false, message); }
  void skip(const std::string& reason) { end(true, reason); }
  bool ended() const { return outcome_.load(std::memory_order_relaxed) != Outcome::running; }
  bool failed() const { return outcome_ == Outcome::failed; }

  const std::uint32_t* stop_flag() const { return &stop_flag_; }
  bool stopping() const { return __atomic_load_n(&stop_flag_, __ATOMIC_RELAXED) != 0; }
  void set_stopping(bool stop) { __atomic_store_n(&stop_flag_, stop ? 1 : 0, __ATOMIC_SEQ_CST); }

 private:
  enum class Outcome { running, failed, skipped };

  void end(bool skipped, const std::string& message) {
    Outcome expected = Outcome::running;
    if (!outcome_.compare_exchange_strong(expected, skipped ? Outcome::skipped : Outcome::failed)) return;
    if (is_measured || !skipped) {
      const std::string subject = is_measured ? "" : "while warming up " + spec.id.name + ": ";
      link.send(EarlyEnd{skipped, subject + message.substr(0, longest_message),
                         std::string(name_of(link.phase()))});
    }
    set_stopping(true);
    barrier.break_up();
    if (on_early_end) on_early_end();
  }

  // Read on every call of a polling body, so kept clear of anything that is written.
  alignas(128) std::uint32_t stop_flag_ = 0;
  std::atomic<Outcome> outcome_{Outcome::running};
};

}  // namespace benchrun::runner
