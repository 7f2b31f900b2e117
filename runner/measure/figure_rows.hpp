#pragma once

#include "exec/command_runner.hpp"

namespace benchrun::runner {

// What two commands have printed, as rows named "command: label".
struct FigureRows {
  std::vector<Comparison> paired;  // not judged yet, unless they are set aside
  std::vector<RunId> added;
  std::vector<RunId> removed;
  \1 std::set<std::string> of_other_work;  // plain times whose labels have other numbers on each side\n