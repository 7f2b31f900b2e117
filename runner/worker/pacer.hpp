#pragma once

#include <cstdint>

#include "model/measurement.hpp"

namespace benchrun::runner {

// Decides how many calls each batch of one thread's window holds. It reads no clock of its own.
class Pacer {
 public:
  // The limits are the benchmark's own; 0 means none.
  Pacer(std::uint64_t max_batch_calls, std::uint64_t max_batch_ns);

  // From now on, the batches of a fixed number of calls do not depend on time.
  void fix_batches();

  void begin(const Window& window);

  // The size of the next batch; 0 when the window is over.
  std::uint64_t batch_calls() const { return next_; }

  // A batch of `calls` took `batch_ns`, untimed parts included, and ended `elapsed_ns` into the window.
  // Returns the calls of the sample that it completed, if it did; otherwise 0.
  std::uint64_t end_batch(std::uint64_t calls, std::int64_t batch_ns, std::int64_t elapsed_ns, bool stopping);

 private:
  std::uint64_t quota() const { return window_.calls != 0 ? window_.calls : window_.calls_per_sample; }
  void plan_next();

  std::uint64_t max_calls_;
  double max_ns_;
  Window window_;
  std::uint64_t paced_ = 1;         // calls that are expected to fill one batch's time
  std::uint64_t toward_quota_ = 0;  // calls made in the current sample, or in a window of fixed calls
  std::uint64_t next_ = 0;
};

}  // namespace benchrun::runner
