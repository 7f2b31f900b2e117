#pragma once

#include "profilers/probe.hpp"

namespace benchrun::runner {

// A counter's value, with how long it was wanted and how long it really counted.
struct Count {
  std::uint64_t value = 0;
  std::uint64_t enabled = 0;
  std::uint64_t running = 0;
};

// The value as if it had counted all the time; NaN if it never did.
double scaled(const Count& count);

// What remains of `total` without the cost of reading it. NaN where that cost is the larger part and varies
// from one reading to the next, since the rest would be noise.
double net_of_reading(double total, double cost, bool cost_is_exact);

// Sums, over the timed spans of one thread, counters that take a system call to read.
class SpanCounter : public ThreadProbe {
 public:
  struct Total {
    Count count;
    double reading_cost = 0;  // the part of the count that empty spans would have had too
  };

  explicit SpanCounter(std::size_t counters);
  SpanCounter(const SpanCounter&) = delete;
  SpanCounter& operator=(const SpanCounter&) = delete;
  ~SpanCounter() override;

  void resume() override { read(start_); }
  void pause() override;

  // Since the last call.
  std::vector<Total> take();

  // Measures empty spans, for all the counters of this thread together: the outer ones see the inner ones.
  static void calibrate_thread();

 private:
  virtual void read(std::span<Count> counts) = 0;

  std::vector<Count> start_, end_, sums_;
  std::vector<double> empty_span_;
  std::uint64_t spans_ = 0;
};

}  // namespace benchrun::runner
