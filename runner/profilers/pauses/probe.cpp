#include <sys/prctl.h>

#include "profilers/counting/counting.hpp"

namespace benchrun::runner {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

// The time that one thread has spent in spans, in one word that the ticker can read. Inside a span it lacks
// the time at which that span will end, and so is negative.
class alignas(64) SpanTime final : public ThreadProbe {
 public:
  void resume() override { sum_.store(sum_.load() - now(), std::memory_order_relaxed); }
  void pause() override { sum_.store(sum_.load() + now(), std::memory_order_relaxed); }

  // Since the last call.
  Clock::duration take() {
    const Clock::duration sum = sum_.load();
    const Clock::duration total = sum.count() < 0 ? sum + now() : sum;
    return total - std::exchange(taken_, total);
  }

 private:
  static Clock::duration now() { return Clock::now().time_since_epoch(); }

  std::atomic<Clock::duration> sum_{};
  Clock::duration taken_{};
};

class PausesProbe final : public Probe {
 public:
  explicit PausesProbe(const ProfilerChoice& choice)
      : period_(std::stol(option_of(choice, "period"))),
        threshold_(std::stol(option_of(choice, "threshold"))) {}

  ThreadProbes attach_thread() override {
    const std::scoped_lock lock(mutex_);
    return {&threads_.emplace_back()};
  }

  void begin_window() override {
    const std::scoped_lock lock(mutex_);
    look();
    total_ms_ = count_ = longest_ms_ = 0;
  }

  void end_window(std::vector<ProbeValue>& values) override {
    const std::scoped_lock lock(mutex_);
    look();  // the ticker may not have woken from the last stall yet
    values.push_back({"pauses", "ms", ProbeKind::sum, total_ms_});
    values.push_back({"pauses.count", "#", ProbeKind::sum, count_});
    values.push_back({"pauses.max", "ms", ProbeKind::max, longest_ms_});
  }

 private:
  void tick(const std::stop_token& closing) {
    prctl(PR_SET_TIMERSLACK, 1UL);
    while (!closing.stop_requested()) {
      std::this_thread::sleep_for(period_);
      const std::scoped_lock lock(mutex_);
      look();
    }
  }

  // Only the lateness that some thread spent in timed spans counts.
  void look() {
    Clock::duration timed{};
    for (SpanTime& thread : threads_) timed = std::max(timed, thread.take());
    const std::chrono::duration<double, std::milli> late = timed - period_;
    if (late <= threshold_) return;
    total_ms_ += late.count();
    ++count_;
    longest_ms_ = std::max(longest_ms_, late.count());
  }

  const microseconds period_;
  const microseconds threshold_;
  std::mutex mutex_;
  std::deque<SpanTime> threads_;
  double total_ms_ = 0;
  double count_ = 0;
  double longest_ms_ = 0;
  std::jthread ticker_{[this](const std::stop_token& closing) { tick(closing); }};
  const OwnThread mark_{ticker_.native_handle()};
};

}  // namespace

std::unique_ptr<Probe> make_pauses_probe(const ProfilerChoice& choice) {
  return std::make_unique<PausesProbe>(choice);
}

}  // namespace benchrun::runner
