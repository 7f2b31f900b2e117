#pragma once

#include "measure/host.hpp"

namespace benchrun::runner {

// Why the forks of this run cannot be copies, as far as is known before any has started; empty if they may.
std::string obstacle_to_sharing(const Host& host);

// One setup, and the forks that are copies of it, one at a time. Its process ends with it.
class SharedSetup {
 public:
  // The first call sets up. Where a copy cannot be had, the fork has a setup of its own, and there is an
  // obstacle from then on.
  std::unique_ptr<Fork> start(Launcher& launcher, ForkRequest request, const Environment& environment);

  // Makes the next fork a copy of a shared original instead.
  void borrow(Fork& original, bool shares_pages);

  // Whether what that fork measured can be trusted. If not, it must be repeated with a setup of its own.
  bool accepts(const ForkMeasurement& fork);

  // Whether a copy spent more time outside the clock than the setup took.
  bool saves_little(const ForkMeasurement& fork) const;

  std::string obstacle;
  double setup_ns = 0;
  bool gave_copy = false;  // as its latest fork
  bool has_failed_copy = false;

 private:
  std::unique_ptr<Fork> original_;
  Fork* borrowed_ = nullptr;
  std::size_t copies_ = 0;
  bool shares_pages_ = false;
  double first_call_ns_ = not_a_number;
};

// For a row whose copy failed, though the forks with a setup of their own did not.
Warning failed_copy_warning(const std::string& obstacle);

// Finds out whether --setups would help one run or match, or fails to, and reports each once.
class SetupAdvice {
 public:
  SetupAdvice(Events& events, const RunId& id) : events_(events), id_(id) {}

  // For a fork, or the two of a pair, with a setup of its own.
  void note_own_setups(std::initializer_list<const ForkMeasurement*> forks);
  void note_small_saving();

 private:
  Events& events_;
  const RunId& id_;
  int times_seen_ = 0;
  double shortest_ns_ = std::numeric_limits<double>::infinity();
  bool told_of_saving_ = false;
};

}  // namespace benchrun::runner
