#pragma once

#include <array>

#include "explain/sentence.hpp"
#include "profilers/icount/instruction_count.hpp"

namespace benchrun::runner::explain {

// Adds what both sides' counts show to an explanation that has its functions. Throws InputError if one
// failed.
void add_instructions(const std::array<InstructionCount, 2>& counts, Explanation& found, Evidence& evidence);

}  // namespace benchrun::runner::explain
