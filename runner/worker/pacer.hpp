#pragma once

#include "model/measurement.hpp"

namespace benchrun::runner {

// Cautious, since the first calls may be cheaper than the rest.
inline constexpr double fastest_growth = 8;
inline constexpr std::uint64_t largest_batch = std::uint64_t{1} << 40;

// Decides how many calls each batch of one thread's window holds. It reads no clock of its own.
class Pacer {
 public:
  // The limits are the benchmark's own; 0 means none.
  Pacer(std::uint64_t max_batch_calls, std::uint64_t max_batch_ns)
      : max_calls_(max_batch_calls != 0 ? max_batch_calls : largest_batch),
        max_ns_(max_batch_ns != 0 ? static_cast<double>(max_batch_ns) : no_limit) {}

  // From now on, the batches of a fixed number of calls do not depend on time.
  void fix_batches() {
    // A benchmark that asks for short batches may hold an input for each of their calls.
    constexpr std::uint64_t short_batch_calls = 256;
    if (std::exchange(max_ns_, no_limit) != no_limit) max_calls_ = std::min(max_calls_, short_batch_calls);
  }

  void begin(const Window& window) {
    window_ = window;
    // An iteration fixture may have changed what a call costs.
    if (window.opens_iteration) paced_ = 1;
    toward_quota_ = 0;
    is_over_ = false;
  }

  // The size of the next batch; 0 when the window is over.
  std::uint64_t batch_calls() const {
    if (is_over_) return 0;
    const std::uint64_t most = quota() != 0 ? std::min(max_calls_, quota() - toward_quota_) : max_calls_;
    // A fixed number of calls is timed in one piece, unless the benchmark asks for short batches.
    return quota() != 0 && max_ns_ == no_limit ? most : std::min(most, paced_);
  }

  // A batch of `calls` took `batch_ns`, untimed parts included, and ended `elapsed_ns` into the window.
  // Returns the calls of the sample that it completed, if it did; otherwise 0.
  std::uint64_t end_batch(std::uint64_t calls, std::int64_t batch_ns, std::int64_t elapsed_ns,
                          bool stopping) {
    const double call_ns = std::max(static_cast<double>(batch_ns) / static_cast<double>(calls), 1e-3);
    double fitting = std::min(static_cast<double>(calls) * fastest_growth, max_ns_ / call_ns);
    if (quota() == 0) {
      const auto duration = static_cast<double>(window_.duration_ns);
      fitting = std::min(
          {fitting, std::clamp(duration / fewest_batches, shortest_batch_ns, longest_batch_ns) / call_ns,
           std::ceil((duration - static_cast<double>(elapsed_ns)) / call_ns)});
    }
    paced_ = static_cast<std::uint64_t>(std::clamp(fitting, 1.0, static_cast<double>(largest_batch)));

    toward_quota_ += calls;
    if (toward_quota_ < quota()) return 0;
    is_over_ = window_.calls != 0 || stopping || elapsed_ns >= window_.duration_ns;
    const std::uint64_t made = std::exchange(toward_quota_, 0);
    return window_.calls_per_sample != 0 ? made : 0;
  }

 private:
  // Long enough for the clock to cost nothing, short enough for an iteration to end on time.
  static constexpr double longest_batch_ns = 500'000;
  static constexpr double fewest_batches = 50;
  static constexpr double shortest_batch_ns = 20'000;
  static constexpr double no_limit = std::numeric_limits<double>::infinity();

  std::uint64_t quota() const { return window_.calls != 0 ? window_.calls : window_.calls_per_sample; }

  std::uint64_t max_calls_;
  double max_ns_;
  Window window_;
  std::uint64_t paced_ = 1;         // calls that are expected to fill one batch's time
  std::uint64_t toward_quota_ = 0;  // calls made in the current sample, or in a window of fixed calls
  bool is_over_ = true;
};

// Divides a timed window into rounds, in which all threads make the same number of calls. Rounds grow
// quickly, so that the threads seldom wait for each other.
class EqualCalls {
 public:
  explicit EqualCalls(bool threads_share_cpus) : threads_share_cpus_(threads_share_cpus) {}

  // Runs while all threads wait, as does plan_round().
  void begin(const Window& window) {
    window_ = window;
    round_start_ = furthest_ = {};
    over_ = false;
    // An iteration fixture may have changed what a call costs.
    if (window.opens_iteration) call_ns_ = largest_round_ = 0;
    set_goal();
  }

  // A thread has reached the goal. Both figures count from the start of the window.
  void arrive(std::uint64_t calls, std::int64_t elapsed_ns) {
    const std::scoped_lock lock(arriving_);
    furthest_ = {std::max(furthest_.calls, calls), std::max(furthest_.elapsed_ns, elapsed_ns)};
  }

  void plan_round() {
    if (over_) return;
    const auto calls = static_cast<double>(furthest_.calls - round_start_.calls);
    call_ns_ = std::max(static_cast<double>(furthest_.elapsed_ns - round_start_.elapsed_ns) / calls, 1e-3);
    largest_round_ = std::max(largest_round_, calls);
    round_start_ = furthest_;
    over_ = furthest_.elapsed_ns >= window_.duration_ns;
    if (!over_) set_goal();
  }

  // The calls that each thread has made when the round ends.
  std::uint64_t goal() const { return goal_; }
  bool is_over() const { return over_; }
  // Threads that share CPUs run one after another. Their own times would then claim more calls per second
  // than the machine made, so the wait for the others counts too, unless it would pass for a slow sample.
  bool times_waits() const { return threads_share_cpus_ && window_.calls_per_sample == 0; }

 private:
  struct Progress {
    std::uint64_t calls = 0;
    std::int64_t elapsed_ns = 0;
  };

  void set_goal() {
    // Aiming past the end saves a tail of ever smaller rounds.
    constexpr double aim = 1.05;
    const double left_ns =
        aim * static_cast<double>(window_.duration_ns) - static_cast<double>(round_start_.elapsed_ns);
    const double fitting =
        call_ns_ == 0 ? 1 : std::min(largest_round_ * fastest_growth, std::ceil(left_ns / call_ns_));
    goal_ = round_start_.calls +
            static_cast<std::uint64_t>(std::clamp(fitting, 1.0, static_cast<double>(largest_batch)));
    if (const std::uint64_t sample = window_.calls_per_sample) goal_ = (goal_ + sample - 1) / sample * sample;
  }

  const bool threads_share_cpus_;
  Window window_;
  std::mutex arriving_;
  Progress round_start_;
  Progress furthest_;
  double call_ns_ = 0;  // 0 until a round has shown it
  double largest_round_ = 0;
  std::uint64_t goal_ = 0;
  bool over_ = false;
};

}  // namespace benchrun::runner
