#include "worker/trial.hpp"

#include "os/affinity.hpp"
#include "worker/harness_costs.hpp"
#include "worker/trial_thread.hpp"

namespace benchrun::runner {

Trial::Trial(TrialState& trial_state, std::span<const std::unique_ptr<Probe>> probes)
    : trial_state_(trial_state),
      probes_(probes),
      leaving_(static_cast<std::uint32_t>(trial_state.assignments.size())) {
  if (trial_state.is_cold()) evictor_.emplace(trial_state);
  for (const benchrun_thread_info& assignment : trial_state.assignments) {
    threads_.push_back(std::make_unique<TrialThread>(*this, trial_state, assignment.index));
  }
  for (const auto& probe : probes) {
    probe->learn_empty_body([&trial_state](std::uint64_t calls) {
      if (const auto empty = trial_state.manifest.baseline())
        Context(trial_state, 0).run_calls(*empty, calls);
    });
  }
}

Trial::~Trial() { trial_state_.on_early_end = nullptr; }

void Trial::count_detours(DetourCounter& counter) { threads_.front()->meter().count_detours(counter); }

bool Trial::is_original() const {
  return trial_state_.request.is_original && trial_state_.role == TrialState::Role::measured;
}

void Trial::run() {
  trial_state_.enter(Phase::setup);
  // A copy has one thread, so it must be made before there are more.
  if (is_original() && (threads_.size() > 1 || trial_state_.benchmark.info.polls_stop_flag)) {
    threads_.front()->set_up_alone();
    if (!trial_state_.ended()) trial_state_.link.offer_for_copying();
  }
  if (trial_state_.benchmark.info.polls_stop_flag) {
    timer_.emplace([this] {
      trial_state_.set_stopping(true);
      trial_state_.stop_handlers.wake();
      return !trial_state_.stop_handlers.empty();
    });
    trial_state_.on_early_end = [this] { timer_->ring_in({}); };
  }
  const auto& members = trial_state_.benchmark.members;
  const auto wants_equal_calls = [](const Member& m) { return m.has(BENCHRUN_EQUAL_CALLS); };
  if (threads_.size() > 1 && std::any_of(members.begin(), members.end(), wants_equal_calls)) {
    if (timer_ || !std::all_of(members.begin(), members.end(), wants_equal_calls)) {
      return trial_state_.fail("BENCHRUN_EQUAL_CALLS must be on every member, and without the stop flag");
    }
    equal_calls_.emplace(threads_.size() > allowed_cpus().size());
  }

  std::vector<std::thread> others;
  others.reserve(threads_.size() - 1);
  try {
    for (std::uint32_t index = 1; index < threads_.size(); ++index)
      others.emplace_back(&Trial::run_thread, this, index);
  } catch (const std::exception& error) {
    trial_state_.fail("cannot start thread " + std::to_string(others.size() + 2) + ": " + cause_of(error));
    leaving_.break_up();
  }
  run_thread(0);
  for (std::thread& other : others) other.join();
  if (timer_) timer_->disable();
  confine_thread(trial_state_.request.cpus);
  if (!trial_state_.failed()) return;

  // After a failure nothing is torn down, so threads that a state started may still be using it.
  for (const StateRow& row : trial_state_.states) {
    for (const auto& instance : row.instances) static_cast<void>(instance->block.release());
  }
}

void Trial::tear_down_if_skipped(std::uint32_t index) {
  const auto all_have_left = [this] {
    if (timer_) timer_->disable();
    skipped_ = trial_state_.ended() && !trial_state_.failed();
  };
  if (!leaving_.meet(all_have_left) || !skipped_) return;
  for (auto row = trial_state_.states.rbegin(); row != trial_state_.states.rend(); ++row) {
    threads_[index]->abandon(*row);
    if (!leaving_.meet()) return;
  }
}

void Trial::run_thread(std::uint32_t index) noexcept try {
  const OwnThread mark;
  // A lone thread keeps the whole set, for the sake of threads that the benchmark starts itself.
  const std::span cpus = trial_state_.request.cpus;
  if (!cpus.empty() && threads_.size() > 1) confine_thread(cpus.subspan(index % cpus.size(), 1));
  for (const auto& probe : probes_) {
    const std::scoped_lock lock(attaching_);
    for (ThreadProbe* attached : probe->attach_thread()) threads_[index]->meter().add_probe(*attached);
  }
  threads_[index]->live();
  tear_down_if_skipped(index);
} catch (const std::exception& error) {
  trial_state_.fail(cause_of(error));
  leaving_.break_up();
}

void Trial::advance() noexcept try {
  // As late as can be, so that the code before the loop counts as setup too.
  if (is_original()) trial_state_.link.offer_for_copying();
  if (window_ && trial_state_.role == TrialState::Role::measured) report_window();
  const bool was_measuring = window_ && !window_->warmup;
  window_ = next_window();
  if (trial_state_.request.directed && trial_state_.role == TrialState::Role::measured)
    watch_directed_fork(was_measuring);
  if (!window_) return trial_state_.enter(Phase::teardown);

  ++windows_begun_;
  trial_state_.enter(window_->warmup ? Phase::warmup : Phase::measurement, window_->duration_ns);
  arrived_ = ready_ = finished_ = 0;
  if (equal_calls_) equal_calls_->begin(*window_);
  // As in JMH, a single shot has no deadline to wait for.
  trial_state_.set_stopping(window_->calls != 0 && trial_state_.spec.id.mode == Mode::ss &&
                            !stops_with_first_thread());
  if (evictor_) require_time_to_evict();
  if (trial_state_.ended()) trial_state_.set_stopping(true);
  for (const auto& probe : probes_of_window()) probe->begin_window();
  window_start_cpu_ns_ = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  window_start_ns_ = read_clock_ns();
} catch (const std::exception& error) {
  trial_state_.fail(cause_of(error));
}

// Looks only before the first window, before the first measured one, and after the last.
void Trial::watch_directed_fork(bool was_measuring) {
  if (windows_begun_ == 0) background_of_life_.begin();
  if (!window_) background_of_life_.end();
  const bool is_measuring = window_ && !window_->warmup;
  if (is_measuring != was_measuring)
    copied_pages_ += (is_measuring ? -1 : 1) * static_cast<std::int64_t>(pages_copied_so_far());
}

TrialSummary Trial::summary() {
  TrialSummary summary = trial_state_.summary();
  summary.clock_ns = evictor_ ? cold_span_ns(trial_state_, *evictor_) : clock_cost_ns();
  summary.has_background_work = background_of_life_.take().cpu.ns() > 0;
  summary.copied_pages = std::max<std::int64_t>(copied_pages_, 0);
  return summary;
}

void Trial::require_time_to_evict() const {
  constexpr double largest_share_of_timeout = 0.1;
  const std::uint64_t calls = std::max(window_->calls, window_->calls_per_sample);
  const Settings& settings = trial_state_.spec.settings;
  const double needed_ns = static_cast<double>(calls) * static_cast<double>(evictor_->fastest_ns());
  if (calls <= 1 || needed_ns <= largest_share_of_timeout * static_cast<double>(settings.timeout.ns)) return;
  throw std::runtime_error("emptying the caches for a batch of " + std::to_string(calls) +
                           " calls would take " + std::to_string(std::llround(needed_ns / 1e9)) +
                           " s, over a tenth of the timeout; make fewer calls at a time, or raise -to");
}

// Without a deadline, threads that wait for each other can go on until the first has made all its calls.
bool Trial::stops_with_first_thread() const {
  return window_->calls != 0 && threads_.size() > 1 && !trial_state_.stop_handlers.empty();
}

// Comparisons make no use of it, and their windows are short.
bool Trial::counts_background() const {
  return !window_->warmup && (!trial_state_.request.directed || !trial_state_.request.emulator.empty());
}

void Trial::announce_ready() {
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
  } else if (trial_state_.stopping()) {
    wake_sleepers();
  }
}

void Trial::announce_finished() {
  const std::size_t finished = ++finished_;
  if (finished != threads_.size() && !(finished == 1 && stops_with_first_thread())) return;
  const bool is_news = !trial_state_.stopping();
  trial_state_.set_stopping(true);
  if (is_news && threads_.size() > 1) wake_sleepers();
}

void Trial::wake_sleepers() {
  if (!trial_state_.stop_handlers.empty()) timer_->ring_in({});
}

void Trial::end_calls() {
  if (counts_background()) background_.end();
  for (const auto& probe : probes_of_window()) probe->end_calls();
  if (!timer_) return;
  timer_->disable();
  if (!trial_state_.ended()) trial_state_.stop_handlers.resume();
}

void Trial::report_window() {
  WindowReading reading{.warmup = window_->warmup};
  reading.process_wall_ns = read_clock_ns() - window_start_ns_;
  reading.process_cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - window_start_cpu_ns_;
  reading.background = background_.take().cpu;
  if (!window_->warmup) {
    for (const auto& probe : probes_) probe->end_window(reading.probes);
    if (window_->closes_iteration) reading.baseline_ns = baseline_call_ns(trial_state_);
  }
  for (const auto& thread : threads_) reading.threads.push_back(thread->reading());
  if (window_->calls_per_sample != 0) {
    std::vector<stats::Histogram> by_member(trial_state_.benchmark.members.size());
    for (const auto& thread : threads_)
      by_member[thread->thread->member_index].add(thread->meter().histogram());
    for (const stats::Histogram& histogram : by_member) reading.histograms.push_back(histogram.bins());
  }
  trial_state_.link.send(std::move(reading));
}

Direction Trial::next_window() {
  const bool measured = trial_state_.role == TrialState::Role::measured;
  if (measured && trial_state_.request.directed) return trial_state_.link.await_direction();

  const Settings& settings = trial_state_.spec.settings;
  Window window{.warmup = windows_begun_ < settings.warmup.count};
  const std::int64_t index = window.warmup ? windows_begun_ : windows_begun_ - settings.warmup.count;
  if (!window.warmup && (!measured || index >= settings.measurement.count)) return std::nullopt;

  const IterationSettings& iteration = window.warmup ? settings.warmup : settings.measurement;
  const Mode mode = trial_state_.spec.id.mode;
  window.iteration = index;
  window.duration_ns = mode == Mode::ss ? 0 : iteration.time.ns;
  window.calls = mode == Mode::ss ? iteration.batch_size : 0;
  window.calls_per_sample = mode == Mode::sample ? iteration.batch_size : 0;
  return window;
}

}  // namespace benchrun::runner
