#pragma once

#include <initializer_list>
#include <limits>
#include <string>

#include "console/log.hpp"
#include "model/measurement.hpp"

namespace benchrun::runner {

// What the log says about the setups of one run or match, each thing once.
class SetupLog {
 public:
  SetupLog(Log& log, const RunId& id) : log_(log), id_(id) {}

  // For a fork, or the two of a pair, with a setup of its own. Names --setups where that would help.
  void note_own_setups(std::initializer_list<const ForkMeasurement*> forks);
  void note_obstacle(const std::string& obstacle);
  void note_small_saving();
  void note_more_setups(std::size_t count);

 private:
  Log& log_;
  const RunId& id_;
  int times_seen_ = 0;
  double shortest_ns_ = std::numeric_limits<double>::infinity();
  bool told_of_saving_ = false;
};

// For a row whose copy failed, though the forks with a setup of their own did not.
Warning failed_copy_warning(const std::string& obstacle);

}  // namespace benchrun::runner
