#include "measure/fork_pair.hpp"

#include <optional>

namespace benchrun::runner {
namespace {

// Starts its fork with its first window, so that no setup runs beside the other side's calls.
class ForkDriver {
 public:
  ForkDriver(Launcher& launcher, const SideRequest& side, bool freeze)
      : launcher_(launcher), side_(side), freeze_(freeze) {}

  bool has_turns() const { return next_ < side_.windows.size(); }
  bool is_warming() const { return has_turns() && side_.windows[next_].warmup; }
  bool is_broken() const { return broken_; }

  void take_turn() {
    if (!fork_) fork_ = launcher_.start(side_.request, side_.environment);
    // Before the last window, whose iteration teardown may end the threads that ran all along.
    if (next_ > 0 && next_ + 1 == side_.windows.size()) look_for_background_work();
    if (is_left_running_ && fork_->is_running()) ++busy_waits_;
    fork_->direct(side_.windows[next_++]);
    broken_ = fork_->next_reading() == nullptr;
    is_left_running_ = freeze_ && !broken_ && !fork_->freeze();
  }

  SideOutcome finish() {
    if (!broken_) {
      look_for_background_work();
      fork_->direct(std::nullopt);
    }
    return {fork_->finish().measurement, has_background_work_, busy_waits_ > 1 && 4 * busy_waits_ > next_};
  }

 private:
  void look_for_background_work() {
    has_background_work_ = has_background_work_ || fork_->has_background_work(side_.own_threads);
  }

  Launcher& launcher_;
  const SideRequest& side_;
  bool freeze_;
  std::unique_ptr<Fork> fork_;
  std::size_t next_ = 0;
  bool is_left_running_ = false;
  std::size_t busy_waits_ = 0;
  bool broken_ = false;
  bool has_background_work_ = false;
};

}  // namespace

SideOutcome run_alone(Launcher& launcher, const SideRequest& side) {
  ForkDriver driver(launcher, side, false);
  while (driver.has_turns() && !driver.is_broken()) driver.take_turn();
  return driver.finish();
}

std::array<SideOutcome, 2> run_sliced(Launcher& launcher, const std::array<const SideRequest*, 2>& sides,
                                      bool freeze) {
  std::array<ForkDriver, 2> drivers{ForkDriver(launcher, *sides[0], freeze),
                                    ForkDriver(launcher, *sides[1], freeze)};
  const auto intact = [&drivers] { return !drivers[0].is_broken() && !drivers[1].is_broken(); };
  for (ForkDriver& driver : drivers) {
    while (intact() && driver.is_warming()) driver.take_turn();
  }
  while (intact() && (drivers[0].has_turns() || drivers[1].has_turns())) {
    for (ForkDriver& driver : drivers) {
      if (intact() && driver.has_turns()) driver.take_turn();
    }
  }
  std::array<SideOutcome, 2> outcomes;
  for (std::size_t i = 0; i < drivers.size(); ++i) {
    if (intact() || drivers[i].is_broken()) outcomes[i] = drivers[i].finish();
  }
  return outcomes;
}

}  // namespace benchrun::runner
