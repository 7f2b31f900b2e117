#pragma once

#include "model/comparison.hpp"
#include "reach/file_difference.hpp"
#include "reach/source_files.hpp"

namespace benchrun::runner::reach {

// Instructions of one function, of which it is enough to know that any has run.
struct Trap {
  std::uint32_t part = no_part;
  bool is_change = true;  // otherwise it could only lead to one
  std::vector<Address> instructions;
  std::set<ChangedFunction*> functions;  // as the author knows them
};

// Finds what was edited behind the changed machine code, and adds it to `functions`, by side.
std::array<std::vector<Trap>, 2> traps_for_changes(
    FileDifference& difference, SourceFiles& sources,
    std::array<std::map<std::string, ChangedFunction>, 2>& functions);

}  // namespace benchrun::runner::reach
