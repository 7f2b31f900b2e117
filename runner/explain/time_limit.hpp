#pragma once

#include <functional>
#include <utility>

#include "launch/launcher.hpp"

namespace benchrun::runner::explain {

// Not an InputError, which the engines would take for a fault of one fork.
struct OutOfTime {};

// While it lives, a wait for a fork ends with OutOfTime after `end_ns`, and what forks print is dropped.
class TimeLimit {
 public:
  TimeLimit(Launcher& launcher, double end_ns)
      : launcher_(launcher),
        end_ns_(end_ns),
        on_output_(std::exchange(launcher.on_output, [this](std::string_view) { check(); })),
        on_tick_(std::exchange(launcher.on_tick, [this] { check(); })) {}
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit() {
    launcher_.on_output = std::move(on_output_);
    launcher_.on_tick = std::move(on_tick_);
  }

  double left_ns() const { return end_ns_ - launcher_.now_ns(); }
  void check() const {
    if (left_ns() <= 0) throw OutOfTime();
  }

 private:
  Launcher& launcher_;
  double end_ns_;
  std::function<void(std::string_view)> on_output_;
  std::function<void()> on_tick_;
};

}  // namespace benchrun::runner::explain
