#pragma once

#include "model/identity.hpp"

namespace benchrun::runner {

// One line of a limits file: a bound on a metric of the runs that it selects.
struct Limit {
  std::string place;  // "limits.txt:12", for messages
  std::string pattern;
  NamedValues params;
  std::optional<Mode> mode;
  std::optional<int> threads;
  std::string metric;  // a secondary metric's label; empty for the score
  bool is_upper = true;
  double bound = 0;
  std::string unit;
  bool is_full_name = false;  // the pattern is known to be one, so it selects no longer name
};

}  // namespace benchrun::runner
