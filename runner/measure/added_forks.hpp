#pragma once

#include <cstdint>
#include <vector>

#include "analysis/result_builder.hpp"
#include "options/requests.hpp"

namespace benchrun::runner {

// Decides for --precision whether a run gets one more fork than it has.
class AddedForks {
 public:
  struct Outlook {
    bool adds_one = false;
    std::int64_t expected = 0;  // beyond those that are planned, that one included
  };

  AddedForks(const PrecisionChoices& choices, const std::vector<Run>& runs);

  // After each fork that ended well. `number` counts from 1, and warmup forks down from -1. `elapsed` is the
  // time of all runs so far; both times are in seconds.
  Outlook after_fork(std::size_t run, int number, double seconds, double elapsed,
                     const ResultBuilder& so_far);

 private:
  struct Spent {
    double seconds = 0;
    double forks = 0;
  };

  const PrecisionChoices& choices_;
  const std::vector<Run>& runs_;
  std::vector<Spent> spent_;
};

}  // namespace benchrun::runner
