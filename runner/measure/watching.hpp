#pragma once

#include "measure/host.hpp"
#include "plan/comparison_plan.hpp"
#include "reach/reach.hpp"

// Runs rows under the watcher, to find those that meet nothing that differs between the sides.
namespace benchrun::runner {

struct Reached {
  std::vector<Match> unaffected;
  ChangedFunctions changed;
};

// Takes those out of the plan, and puts first the matches that are likeliest to show a change.
Reached watch_plan(Host& host, const ComparisonChoices& choices, ComparisonPlan& plan, Events& events);

// Of two commands that have been warmed up. A failure is noted on their records.
reach::Reach::Finding watch_commands(reach::Reach& reach, CommandRunner& runner,
                                     const ComparisonChoices& choices, std::array<CommandRecord, 2>& sides);

}  // namespace benchrun::runner
