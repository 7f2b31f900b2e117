#include "measure/fork_pair.hpp"

#include <optional>

#include "launch/process_fork.hpp"
#include "os/processes.hpp"

namespace benchrun::runner {
namespace {

// Starts its fork with its first window, so that no setup runs beside the other side's calls.
class ForkDriver {
 public:
  ForkDriver(Launcher& launcher, const SideRequest& entrant, bool freeze)
      : launcher_(launcher), entrant_(entrant), freeze_(freeze) {}

  bool has_turns() const { return next_ < entrant_.windows.size(); }
  bool is_warming() const { return has_turns() && entrant_.windows[next_].warmup; }
  bool is_broken() const { return broken_; }

  void take_turn() {
    if (!fork_) fork_ = launcher_.start(entrant_.request, entrant_.environment);
    // Before the last window, whose iteration teardown may end the threads that ran all along.
    if (next_ > 0 && next_ + 1 == entrant_.windows.size()) look_for_company();
    fork_->direct(entrant_.windows[next_++]);
    broken_ = fork_->next_reading() == nullptr;
    if (freeze_ && !broken_) fork_->freeze();
  }

  SideOutcome finish() {
    if (!broken_) {
      look_for_company();
      fork_->direct(std::nullopt);
    }
    return {fork_->finish().measurement, company_};
  }

 private:
  void look_for_company() { company_ = company_ || fork_->has_background_work(entrant_.own_threads); }

  Launcher& launcher_;
  const SideRequest& entrant_;
  bool freeze_;
  std::unique_ptr<Fork> fork_;
  std::size_t next_ = 0;
  bool broken_ = false;
  bool company_ = false;
};

}  // namespace

SideOutcome run_alone(Launcher& launcher, const SideRequest& entrant) {
  ForkDriver player(launcher, entrant, false);
  while (player.has_turns() && !player.is_broken()) player.take_turn();
  return player.finish();
}

std::array<SideOutcome, 2> run_sliced(Launcher& launcher, const std::array<const SideRequest*, 2>& entrants,
                                      bool freeze) {
  std::array<ForkDriver, 2> players{ForkDriver(launcher, *entrants[0], freeze),
                                    ForkDriver(launcher, *entrants[1], freeze)};
  const auto intact = [&players] { return !players[0].is_broken() && !players[1].is_broken(); };
  for (ForkDriver& player : players) {
    while (intact() && player.is_warming()) player.take_turn();
  }
  while (intact() && (players[0].has_turns() || players[1].has_turns())) {
    for (ForkDriver& player : players) {
      if (intact() && player.has_turns()) player.take_turn();
    }
  }
  std::array<SideOutcome, 2> outcomes;
  for (std::size_t i = 0; i < players.size(); ++i) {
    if (intact() || players[i].is_broken()) outcomes[i] = players[i].finish();
  }
  return outcomes;
}

}  // namespace benchrun::runner
