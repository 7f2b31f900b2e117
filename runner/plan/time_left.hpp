#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

// What is known of the time that a run, a command or a match takes, in seconds.
struct Task {
  std::size_t family = 0;  // tasks of one are likely to be alike
  double parts = 1;        // such as forks
  double nominal = 0;      // what its settings imply
  double first_plan = 0;   // once it had shown its pace; 0 until then
  double total = 0;        // as it looks now; without a plan, the least that it can be
  double spent = 0;
  bool is_past_plan = false;
  bool runs_alone = false;
};

// On the clock. Tasks that have not shown their pace are taken to be like those that have, and those that are
// furthest along show how true plans are.
double time_left(std::span<const Task> tasks, std::size_t jobs = 1);

}  // namespace benchrun::runner
