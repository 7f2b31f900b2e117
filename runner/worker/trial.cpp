#include "worker/trial.hpp"

#include "os/affinity.hpp"
#include "worker/harness_costs.hpp"
#include "worker/trial_thread.hpp"

namespace benchrun::runner {
namespace {

// Counting must not show in a profile, a single shot, or a slice of a comparison.
bool may_count_detours(const ForkRequest& request, const TrialSpec& spec) {
  return spec.settings.warmup.count > 0 ||
         (request.profilers.empty() && !request.directed && spec.id.mode != Mode::ss);
}

}  // namespace

Trial::Trial(const ForkRequest& fork_request, const TrialSpec& trial, Manifest& plugin_manifest,
             HostLink& host_link)
    : TrialState(fork_request, trial, plugin_manifest, host_link),
      detours_(is_measured && may_count_detours(request, spec) ? manifest.library_handle : nullptr),
      leaving_(assignments.size()) {
  if (is_measured) std::ranges::transform(request.profilers, std::back_inserter(probes_), make_probe);
  if (run_info.cold != 0) evictor_.emplace(*this);
  for (std::uint32_t index = 0; index < assignments.size(); ++index) {
    threads_.push_back(std::make_unique<TrialThread>(*this, index, evictor_ ? &*evictor_ : nullptr,
                                                     index == 0 ? &detours_ : nullptr));
  }
  for (const auto& probe : probes_) {
    probe->learn_empty_body([this](std::uint64_t calls) {
      if (const auto empty = manifest.baseline()) Context(*this, 0).run_calls(*empty, calls);
    });
  }
}

Trial::~Trial() { on_early_end = nullptr; }

void Trial::run() {
  enter(Phase::setup);
  // A copy has one thread, so it must be made before there are more.
  if (is_measured && request.is_original && (threads_.size() > 1 || benchmark.info.polls_stop_flag)) {
    threads_.front()->set_up_alone();
    if (!ended()) link.offer_for_copying();
  }
  if (benchmark.info.polls_stop_flag) {
    timer_.emplace([this] {
      set_stopping(true);
      stop_handlers.wake();
      return !stop_handlers.all.empty();
    });
    on_early_end = [this] { timer_->ring_in({}); };
  }
  const auto& members = benchmark.members;
  const auto wants_equal_calls = [](const Member& m) { return m.has(BENCHRUN_EQUAL_CALLS); };
  if (threads_.size() > 1 && std::any_of(members.begin(), members.end(), wants_equal_calls)) {
    if (timer_ || !std::all_of(members.begin(), members.end(), wants_equal_calls)) {
      return fail("BENCHRUN_EQUAL_CALLS must be on every member, and without the stop flag");
    }
    equal_calls_.emplace(threads_.size() > allowed_cpus().size());
  }

  std::vector<std::thread> others;
  others.reserve(threads_.size() - 1);
  try {
    for (std::uint32_t index = 1; index < threads_.size(); ++index)
      others.emplace_back(&Trial::run_thread, this, index);
  } catch (const std::exception& error) {
    fail("cannot start thread " + std::to_string(others.size() + 2) + ": " + cause_of(error));
    leaving_.break_up();
  }
  run_thread(0);
  for (std::thread& other : others) other.join();
  if (timer_) timer_->disable();
  confine_thread(request.cpus);
  if (!failed()) return;

  // After a failure nothing is torn down, so threads that a state started may still be using it.
  for (const StateRow& row : states) {
    for (const auto& instance : row.instances) static_cast<void>(instance->block.release());
  }
}

void Trial::tear_down_if_skipped(std::uint32_t index) {
  const auto all_have_left = [this] {
    if (timer_) timer_->disable();
    skipped_ = ended() && !failed();
  };
  if (!leaving_.meet(all_have_left) || !skipped_) return;
  for (auto row = states.rbegin(); row != states.rend(); ++row) {
    threads_[index]->tear_down(*row);
    if (!leaving_.meet()) return;
  }
}

void Trial::run_thread(std::uint32_t index) noexcept try {
  const OwnThread mark;
  // A lone thread keeps the whole set, for the sake of threads that the benchmark starts itself.
  const std::span cpus = request.cpus;
  if (!cpus.empty() && threads_.size() > 1) confine_thread(cpus.subspan(index % cpus.size(), 1));
  for (const auto& probe : probes_) {
    const std::scoped_lock lock(attaching_);
    for (ThreadProbe* attached : probe->attach_thread()) threads_[index]->meter.add_probe(*attached);
  }
  threads_[index]->live();
  tear_down_if_skipped(index);
} catch (const std::exception& error) {
  fail(cause_of(error));
  leaving_.break_up();
}

void Trial::advance() noexcept try {
  // As late as can be, so that the code before the loop counts as setup too.
  if (is_measured && request.is_original) link.offer_for_copying();
  if (window_ && is_measured) report_window();
  const bool was_measuring = is_measuring();
  window_ = next_window();
  // These look only before the first window, before the first measured one, and after the last.
  if (request.directed && is_measured) {
    if (windows_begun_ == 0) background_of_life_.begin();
    if (!window_) background_of_life_.end();
    if (is_measuring() != was_measuring)
      copied_pages_ += (was_measuring ? 1 : -1) * static_cast<std::int64_t>(pages_copied_so_far());
  }
  if (!window_) return enter(Phase::teardown);

  ++windows_begun_;
  enter(window_->warmup ? Phase::warmup : Phase::measurement, window_->duration_ns);
  arrived_ = ready_ = finished_ = 0;
  if (equal_calls_) equal_calls_->begin(*window_);
  // As in JMH, a single shot has no deadline to wait for.
  set_stopping(window_->calls != 0 && spec.id.mode == Mode::ss && !stops_with_first_thread());
  if (evictor_) require_time_to_evict();
  if (ended()) set_stopping(true);
  for (const auto& probe : probes_of_window()) probe->begin_window();
  window_start_cpu_ns_ = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  window_start_ns_ = read_clock_ns();
} catch (const std::exception& error) {
  fail(cause_of(error));
}

TrialSummary Trial::summary() {
  std::unique_lock lock(declaring);
  TrialSummary summary = declared;
  lock.unlock();
  summary.clock_ns = evictor_ ? cold_span_ns(*this, *evictor_) : clock_cost_ns();
  summary.has_background_work = background_of_life_.take().cpu.ns() > 0;
  summary.copied_pages = std::max<std::int64_t>(copied_pages_, 0);
  summary.detours = detours_.result();
  for (std::size_t i = 0; i < probes_.size(); ++i)
    summary.profiles.emplace_back(request.profilers[i].name, probes_[i]->finish());
  summary.libraries = manifest.loaded_files();
  // A comparison looks for files that its sides share.
  if (request.directed) use_real_paths(summary.libraries);
  return summary;
}

void Trial::report_window() {
  WindowReading reading{.warmup = window_->warmup};
  reading.process_wall_ns = read_clock_ns() - window_start_ns_;
  reading.process_cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - window_start_cpu_ns_;
  reading.background = background_.take().cpu;
  for (const auto& probe : probes_of_window()) probe->end_window(reading.probes);
  if (is_measuring() && window_->closes_iteration) reading.baseline_ns = baseline_call_ns(*this);
  for (const auto& thread : threads_) reading.threads.push_back(thread->reading());
  if (window_->calls_per_sample != 0) {
    std::vector<stats::Histogram> by_member(benchmark.members.size());
    for (const auto& thread : threads_) by_member[thread->thread->member_index].add(thread->meter.histogram);
    for (const stats::Histogram& histogram : by_member) reading.histograms.push_back(histogram.bins());
  }
  link.send(std::move(reading));
}

}  // namespace benchrun::runner
