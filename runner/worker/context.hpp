#pragma once

#include "worker/trial_state.hpp"

namespace benchrun::runner {

// One thread's side of the ABI: its states, their fixtures, and its way to report. It has no clock.
class Context : public benchrun_context {
 public:
  Context(TrialState& trial_state, std::uint32_t thread_index)
      : benchrun_context{},
        member(trial_state.benchmark.members[trial_state.assignments[thread_index].member_index]),
        trial_state_(trial_state) {
    size = sizeof(benchrun_context);
    next_batch = [](benchrun_context* self, std::uint64_t calls_made) {
      return from(self).on_next_batch(calls_made);
    };
    start_clock = stop_clock = [](benchrun_context*) {};
    add_manual_time = [](benchrun_context*, double) {};
    state = find_state;
    param = find_param;
    fail = [](benchrun_context* self, const char* message) {
      from(self).trial_state_.fail(or_else(message, "it failed"));
    };
    skip = [](benchrun_context* self, const char* reason) {
      from(self).trial_state_.skip(or_else(reason, "no reason given"));
    };
    set_metric = declare_metric;
    set_label = [](benchrun_context* self, const char* text) {
      TrialState& trial = from(self).trial_state_;
      if (!trial.is_measured) return;
      const std::scoped_lock lock(trial.declaring);
      trial.declared.label = std::string_view(or_else(text, "")).substr(0, longest_message);
    };
    on_stop = add_stop_handler;
    stop_flag = trial_state.stop_flag();
    thread = &trial_state.assignments[thread_index];
    run_info = &trial_state.run_info;
    host = trial_state.manifest.host;
  }

  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const Member& member;
  // Is told how many calls were made, and returns how many to make now.
  std::function<std::uint64_t(std::uint64_t)> on_next_batch = [](std::uint64_t) { return 0; };

  // Before the other threads exist: sets up the states whose only instance is this thread's to set up.
  void set_up_alone() {
    std::vector<const benchrun_state*> done;
    for (const StateRow& row : trial_state_.states) {
      bool can = !trial_state_.ended() && row.instances.size() == 1 && row.owned_by(thread->index) != nullptr;
      for (auto needed = row.type->declared.dependencies; needed != nullptr && *needed != nullptr; ++needed)
        can = can && std::find(done.begin(), done.end(), *needed) != done.end();
      if (!can) continue;
      set_up(row.type->declared, *row.instances[0]);
      done.push_back(row.type->identity);
    }
  }

  // All threads of the trial call the next four together. Each returns false once the trial has ended early.
  bool set_up_trial() { return run_fixtures(&benchrun_state::setup); }
  bool set_up_iteration() { return run_fixtures(&benchrun_state::setup_iteration); }
  bool tear_down_iteration() { return run_fixtures(&benchrun_state::teardown_iteration); }
  bool tear_down_trial() { return run_fixtures(&benchrun_state::teardown); }

  // Tears down the instance of one state that this thread set up, if there is one. Even after a skip.
  void tear_down(const StateRow& row) {
    StateInstance* instance = row.owned_by(thread->index);
    if (instance == nullptr || !std::exchange(instance->set_up, false)) return;
    if (row.type->declared.teardown != nullptr) row.type->declared.teardown(this, instance->memory);
  }

  void call_run(const Member& body) { body.declared.run(this, body.declared.data); }

  // In one batch.
  void run_calls(const Member& body, std::uint64_t calls) {
    on_next_batch = [calls](std::uint64_t) mutable { return std::exchange(calls, 0); };
    call_run(body);
  }

 protected:
  static const char* find_param(benchrun_context* self, const char* name) {
    for (const auto& [declared, value] : from(self).trial_state_.spec.id.params) {
      if (declared == or_else(name, "")) return value.c_str();
    }
    return nullptr;
  }

  TrialState& trial_state_;

 private:
  static const char* or_else(const char* text, const char* fallback) {
    return text != nullptr ? text : fallback;
  }
  static Context& from(benchrun_context* context) { return *static_cast<Context*>(context); }

  // Threads meet before and after the fixture of a shared state, so that it runs once and alone, after all
  // that it depends on and before all that depends on it.
  bool run_fixtures(benchrun_fixture benchrun_state::*fixture) {
    const bool is_setup = fixture == &benchrun_state::setup;
    const bool goes_forwards = is_setup || fixture == &benchrun_state::setup_iteration;
    const std::size_t count = trial_state_.states.size();
    bool any = false;
    for (std::size_t i = 0; i < count; ++i) {
      const StateRow& row = trial_state_.states[goes_forwards ? i : count - 1 - i];
      const benchrun_state& type = row.type->declared;
      if (!is_setup && type.*fixture == nullptr) continue;
      any = true;
      if (row.shared) trial_state_.barrier.meet();
      if (trial_state_.ended()) return false;
      StateInstance* instance = row.owned_by(thread->index);
      if (instance != nullptr && is_setup) {
        set_up(type, *instance);
      } else if (instance != nullptr) {
        if (fixture == &benchrun_state::teardown) instance->set_up = false;
        (type.*fixture)(this, instance->memory);
      }
      if (row.shared) trial_state_.barrier.meet();
    }
    if (any) trial_state_.barrier.meet();
    return !trial_state_.ended();
  }

  void set_up(const benchrun_state& type, StateInstance& instance) {
    if (instance.set_up) return;
    // Two cache lines, because processors fetch them in pairs.
    constexpr std::size_t padding = 128;
    const std::size_t alignment = std::max(padding, type.instance_alignment);
    const std::size_t bytes =
        alignment + (type.instance_size + padding + alignment - 1) / alignment * alignment;
    instance.block.reset(std::aligned_alloc(alignment, bytes));
    if (!instance.block) throw std::runtime_error(std::string("out of memory for state '") + type.name + "'");
    // Zeroed on this thread, so that its pages lie near this thread's CPU.
    instance.memory = static_cast<char*>(instance.block.get()) + alignment;
    std::memset(instance.memory, 0, type.instance_size);

    is_in_setup_ = true;
    if (type.setup != nullptr) type.setup(this, instance.memory);
    is_in_setup_ = false;
    instance.set_up = !trial_state_.ended();
  }

  static void* find_state(benchrun_context* self, const benchrun_state* type) {
    TrialState& trial = from(self).trial_state_;
    for (const StateRow& row : trial.states) {
      const StateInstance* instance = row.by_thread[self->thread->index];
      if (row.type->identity == type && instance != nullptr && instance->memory != nullptr)
        return instance->memory;
    }
    trial.fail("it looked up a state that is not in its `states` or `dependencies`");
    return nullptr;
  }

  static void declare_metric(benchrun_context* self, const char* name, const char* unit, std::uint32_t kind,
                             double value) {
    TrialState& trial = from(self).trial_state_;
    if (name == nullptr || *name == '\0' || kind > BENCHRUN_METRIC_THREAD_MEAN)
      return trial.fail("set_metric was given no name, or an unknown kind");
    if (!trial.is_measured) return;
    const std::uint32_t index = self->thread->index;
    const std::scoped_lock lock(trial.declaring);
    std::erase_if(trial.declared.metrics,
                  [&](const DeclaredMetric& old) { return old.thread == index && old.name == name; });
    trial.declared.metrics.push_back({index, name, or_else(unit, ""), static_cast<MetricKind>(kind), value});
  }

  static void add_stop_handler(benchrun_context* self, benchrun_fixture wake, benchrun_fixture resume,
                               void* data) {
    TrialState& trial = from(self).trial_state_;
    if (!from(self).is_in_setup_) return trial.fail("on_stop may be called only in a state's setup");
    if (wake == nullptr) return trial.fail("on_stop was given no `wake`");
    if (!trial.benchmark.info.polls_stop_flag)
      return trial.fail("on_stop needs a benchmark with BENCHRUN_POLLS_STOP_FLAG");
    const std::scoped_lock lock(trial.declaring);
    trial.stop_handlers.all.push_back({self, wake, resume, data});
  }

  bool is_in_setup_ = false;
};

}  // namespace benchrun::runner
