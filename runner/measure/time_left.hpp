#pragma once

#include <cstddef>
#include <vector>

namespace benchrun::runner {

// What is known of the time that one match takes.
struct MatchTime {
  enum class Stage {
    unknown,    // it has had no pilot
    piloted,    // the plan rests on the pilot alone
    under_way,  // and now on real pairs
    open,       // it did not settle at the first chance
    ended
  };

  Stage stage = Stage::unknown;
  bool runs_alone = false;
  double spent_ns = 0;
  double first_plan_ns = 0;  // as `planned_ns` was after the pilot
  double planned_ns = 0;     // in all, if it settles at the first chance
  double limit_ns = 0;       // at which it would be left open
};

// On the clock. Learns from the matches that are furthest along how true plans are, and how many stay open.
// `budget_ns` is what a match can expect.
double time_left_ns(const std::vector<MatchTime>& matches, double budget_ns, std::size_t jobs);

}  // namespace benchrun::runner
