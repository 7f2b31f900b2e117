#pragma once

#include "exec/command_runner.hpp"

namespace benchrun::runner {

// What two commands have printed, as rows named "command: label".
struct FigureRows {
  std::vector<Comparison> paired;  // not judged yet, unless they are set aside
  std::vector<RunId> added;
  std::vector<RunId> removed;
  std::set<std::string> whole_runs;     // the names of those that only repeat the time of the process
  std::set<std::string> of_other_work;  // plain times whose labels have other numbers on each side
  bool has_unread_numbers = false;      // that differ between runs or sides
};

FigureRows rows_of_figures(const std::array<CommandRecord, 2>& sides, double threshold);

}  // namespace benchrun::runner
