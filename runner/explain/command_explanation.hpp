#pragma once

#include "explain/stack_reader.hpp"

namespace benchrun::runner::explain {

// Samples both sides of a command from outside, as they were linked, until about `end_ns` on the host's
// clock. Throws InputError and Interrupted.
Profile profile_commands(Host& host, const CommandChoices& choices, const CommandPair& commands,
                         CodeFiles& files, SourceFiles& sources, double end_ns, Explanation& found);

// For the row of the command's time, or of a figure that it prints. `found` has what profiling has noted.
Explanation explain_command(Profile profile, const Comparison& row, bool is_figure, Explanation found);

}  // namespace benchrun::runner::explain
