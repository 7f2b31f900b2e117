#pragma once

#include "measure/host.hpp"

namespace benchrun::runner {

inline constexpr double least_untimed_ns = 0.1e9;

// Why the forks of this run cannot be copies, as far as is known before any has started; empty if they may.
inline std::string obstacle_to_sharing(const Host& host) {
  if (!host.forks.wrap.empty()) return "--wrap starts each fork under a command";
  // Instructions are counted in forks apart.
  if (std::ranges::all_of(host.profilers, &Profiler::counts_instructions)) return {};
  return "a profiler follows one process from its start";
}

// One setup, and the forks that are copies of it, one at a time. Its process ends with it.
class SharedSetup {
 public:
  // The first call sets up. Where a copy cannot be had, the fork has a setup of its own, and there is an
  // obstacle from then on.
  std::unique_ptr<Fork> start(Launcher& launcher, ForkRequest request, const Environment& environment) {
    gave_copy = false;
    request.shares_pages = shares_pages_;
    if (!original_ && borrowed_ == nullptr && obstacle.empty()) {
      ForkRequest first = request;
      first.is_original = true;
      const double start_ns = launcher.now_ns();
      original_ = launcher.start(std::move(first), environment);
      const std::optional<std::string> found = original_->await_setup();
      setup_ns = launcher.now_ns() - start_ns;
      // It has failed or skipped, as any fork would have.
      if (!found) return std::move(original_);
      obstacle = *found;
    }
    if (obstacle.empty()) {
      Fork::Copy copy = (borrowed_ != nullptr ? *borrowed_ : *original_).copy(request);
      obstacle = std::move(copy.obstacle);
      gave_copy = copy.fork != nullptr;
      copies_ += gave_copy ? 1 : 0;
      if (gave_copy) return std::move(copy.fork);
    }
    if (original_ && copies_ == 0) {
      original_->go_on();
      return std::move(original_);
    }
    original_.reset();
    return launcher.start(std::move(request), environment);
  }

  // Makes the next fork a copy of a shared original instead.
  void borrow(Fork& original, bool shares_pages) {
    borrowed_ = &original;
    shares_pages_ = shares_pages;
  }

  // Whether what that fork measured can be trusted. If not, it must be repeated with a setup of its own.
  bool accepts(const ForkMeasurement& fork) {
    if (!gave_copy) return true;
    // What the first copy's teardown has removed outside the temporary folder shows only in these ways.
    const double gap = copies_ == 2 ? call_ns_of(fork) / first_call_ns_ : 1;
    if (copies_ == 1) first_call_ns_ = call_ns_of(fork);
    if (fork.failure) {
      has_failed_copy = true;
      obstacle = fmt::format("copy {} of a setup failed in {} ({})", copies_, fork.failure->phase,
                             fork.failure->message);
    } else if (fork.skip_reason && copies_ > 1) {
      obstacle = fmt::format("copy {} of a setup skipped itself ({})", copies_, *fork.skip_reason);
    } else if (gap > widest_gap || gap < 1 / widest_gap) {
      obstacle = fmt::format(
          "a call took {:.3g} times as long in the second copy as in the first, which may have "
          "changed something that they share",
          gap);
    }
    if (!obstacle.empty()) original_.reset();
    return obstacle.empty();
  }

  // Whether a copy spent more time outside the clock than the setup took.
  bool saves_little(const ForkMeasurement& fork) const {
    double untimed_ns = fork.setup_ns;
    for (const WindowReading& window : fork.windows)
      untimed_ns += static_cast<double>(window.process_wall_ns) - window.threads.front().ns;
    return gave_copy && untimed_ns > least_untimed_ns && untimed_ns > setup_ns;
  }

  std::string obstacle;
  double setup_ns = 0;
  bool gave_copy = false;  // as its latest fork
  bool has_failed_copy = false;

 private:
  // No noise sets two copies so far apart, once they have run for so long.
  static constexpr double widest_gap = 3;
  static constexpr double shortest_evidence_ns = 1.5e6;

  // NaN where it would say too little.
  static double call_ns_of(const ForkMeasurement& fork) {
    double ns = 0;
    double calls = 0;
    for (const WindowReading& window : fork.windows) {
      const ThreadReading& thread = window.threads.front();
      if (window.threads.size() > 1) return not_a_number;
      if (window.warmup) continue;
      ns += static_cast<double>(thread.cpu_ns);
      calls += static_cast<double>(thread.calls);
    }
    return ns < shortest_evidence_ns ? not_a_number : ns / calls;
  }

  std::unique_ptr<Fork> original_;
  Fork* borrowed_ = nullptr;
  std::size_t copies_ = 0;
  bool shares_pages_ = false;
  double first_call_ns_ = not_a_number;
};

// For a row whose copy failed, though the forks with a setup of their own did not.
inline Warning failed_copy_warning(const std::string& obstacle) {
  return {"copy-failed",
          obstacle +
              "\nThat fork was left out, and the later ones had a setup of their own. A teardown may remove "
              "what the next copy needs, or the benchmark may fail now and then. --setups each shows "
              "which."};
}

// Finds out whether --setups would help one run or match, or fails to, and reports each once.
class SetupAdvice {
 public:
  SetupAdvice(Events& events, const RunId& id) : events_(events), id_(id) {}

  // For a fork, or the two of a pair, with a setup of its own.
  void note_own_setups(std::initializer_list<const ForkMeasurement*> forks) {
    double setup_ns = 0;
    double windows_ns = 0;
    for (const ForkMeasurement* fork : forks) {
      if (!fork->summary) return;
      setup_ns = std::max(setup_ns, fork->setup_ns);
      double own_ns = 0;
      for (const WindowReading& window : fork->windows)
        own_ns += static_cast<double>(window.threads.front().wall_ns);
      windows_ns = std::max(windows_ns, own_ns);
    }
    // One slow start may be the machine's.
    shortest_ns_ = std::min(shortest_ns_, setup_ns);
    if (++times_seen_ != 2 || shortest_ns_ < std::max(least_untimed_ns, windows_ns)) return;
    events_.setup_dominates(id_, shortest_ns_ / 1e9);
  }

  void note_small_saving() {
    if (!std::exchange(told_of_saving_, true)) events_.adapted(id_, Adaptation::small_saving, {});
  }

 private:
  Events& events_;
  const RunId& id_;
  int times_seen_ = 0;
  double shortest_ns_ = std::numeric_limits<double>::infinity();
  bool told_of_saving_ = false;
};

}  // namespace benchrun::runner
