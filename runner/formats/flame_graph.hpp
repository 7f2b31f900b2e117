#pragma once

#include "model/comparison.hpp"

// The flame graph of -prof stack, and the two of an explanation. Side 0 is the base, or the only one.
namespace benchrun::runner {

// Function names, the outermost first, with the stack's time on each side.
using TimedStacks = std::map<std::vector<std::string_view>, std::array<double, 2>>;

// Callers before their callees.
std::vector<CallNode> call_nodes(const TimedStacks& stacks);

// 0 where a file has no sound time.
double time_of(const CallNode& node, std::size_t side);

// All of it is printable.
struct FlameBox {
  std::string label;
  std::string tooltip;
  std::string colour;
};

struct FlameGraph {
  std::string svg;  // elements for an <svg> of any width, with no script
  std::size_t height = 0;
};

// The time `scale` fills the width. `box_of` is given a node's index.
FlameGraph draw_flames(const std::vector<CallNode>& nodes, std::size_t side, double scale,
                       const std::function<FlameBox(std::size_t)>& box_of);

}  // namespace benchrun::runner
