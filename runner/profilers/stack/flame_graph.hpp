#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

namespace benchrun::runner {

// Printable function names, the outermost first, with the stack's weight.
using NamedStacks = std::map<std::vector<std::string>, std::uint64_t>;

// "outer;inner 12" on each line, as flame graph tools read it.
void write_folded(std::ostream& out, const NamedStacks& stacks);

// An SVG image with no script. The title is printable.
void write_flame_graph(std::ostream& out, const std::string& title, const NamedStacks& stacks);

}  // namespace benchrun::runner
