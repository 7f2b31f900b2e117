#pragma once

#include "model/events.hpp"
#include "stats/sample.hpp"

// The forks of a plain run: which are copies of which setup, and in what order they come.
namespace benchrun::runner {

// The fewest that give an interval.
inline constexpr std::size_t fewest_setups = 3;

inline bool shares_setups(const Settings& settings) {
  return settings.setups > 0 && settings.forks > 0 &&
         settings.setups < std::int64_t{settings.forks} + settings.warmup_forks;
}

// From 1. Forks in a row share one, and warmup forks share the first. A fork that is added for precision has
// its own, since only more setups narrow the interval.
inline int setup_of(const Settings& settings, std::int64_t fork) {
  const std::int64_t setups = std::min(settings.setups, settings.forks);
  if (fork > settings.forks) return static_cast<int>(setups + fork - settings.forks);
  return 1 + static_cast<int>(std::max<std::int64_t>(fork - 1, 0) * setups / settings.forks);
}

// The order of forks. Taking turns spreads each run over the whole time, so that a slow minute of the machine
// widens every interval instead of shifting one score. The copies of one setup take one turn together.
class ForkSchedule {
 public:
  ForkSchedule(const std::vector<Run>& runs, bool interleaved, std::uint64_t seed)
      : runs_(runs), round_(runs.size()), interleaved_(interleaved), random_(seed) {
    for (const Run& run : runs) {
      const Settings& settings = run.trial.settings;
      turns_.push_back(
          {-settings.warmup_forks, settings.forks == 0 ? -settings.warmup_forks : settings.forks});
    }
    std::iota(round_.begin(), round_.end(), 0);
    if (interleaved_) random_.shuffle(round_);
  }

  std::optional<ScheduledFork> next() {
    const auto finished = [this](std::size_t run) { return forks_left(run) == 0; };
    while (position_ < round_.size() && finished(round_[position_])) ++position_;
    if (position_ == round_.size()) {
      std::erase_if(round_, finished);
      random_.shuffle(round_);
      position_ = 0;
      if (round_.empty()) return std::nullopt;
    }
    const std::size_t run = round_[position_];
    const Settings& settings = runs_[run].trial.settings;
    const std::int64_t fork = ++turns_[run].taken;
    const bool copy_follows =
        shares_setups(settings) && setup_of(settings, fork) == setup_of(settings, fork + 1);
    if (interleaved_ && !copy_follows) ++position_;
    return ScheduledFork{run, static_cast<int>(fork > 0 ? fork : -(fork + settings.warmup_forks))};
  }

  // Gives a run no more turns.
  void drop(std::size_t run) { turns_[run].taken = turns_[run].last; }

  // One more turn for the run whose turn it just was.
  void add_fork(std::size_t run) { ++turns_[run].last; }
  std::int64_t forks_left(std::size_t run) const { return turns_[run].last - turns_[run].taken; }

 private:
  struct Turns {
    std::int64_t taken, last;  // those of warmup forks count up to 0
  };

  const std::vector<Run>& runs_;
  std::vector<Turns> turns_;
  std::vector<std::size_t> round_;
  std::size_t position_ = 0;
  bool interleaved_;
  stats::Random random_;
};

}  // namespace benchrun::runner
