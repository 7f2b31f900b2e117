#include "formats/flame_graph.hpp"

namespace benchrun::runner {

// A path sorts before those that continue it.
std::vector<CallNode> call_nodes(const TimedStacks& stacks) {
  std::vector<CallNode> nodes;
  std::vector<std::size_t> open;
  for (const auto& [path, times] : stacks) {
    std::size_t shared = 0;
    while (shared < std::min(open.size(), path.size()) && nodes[open[shared]].name == path[shared]) ++shared;
    for (open.resize(shared); open.size() < path.size(); open.push_back(nodes.size() - 1))
      nodes.push_back({std::string(path[open.size()]), open.size()});
    for (const std::size_t index : open) {
      nodes[index].base_ns += times[0];
      nodes[index].new_ns += times[1];
    }
  }
  return nodes;
}

double time_of(const CallNode& node, std::size_t side) {
  const double ns = side == 0 ? node.base_ns : node.new_ns;
  return std::isfinite(ns) && ns > 0 ? ns : 0;
}

FlameGraph draw_flames(const std::vector<CallNode>& nodes, std::size_t side, double scale,
                       const std::function<FlameBox(std::size_t)>& box_of) {
  constexpr std::size_t row_pixels = 20;
  // In percent of the width.
  constexpr double narrowest_box = 0.025;
  constexpr double narrowest_label = 1.7;
  const auto width_of = [=](const CallNode& node) { return 100 * (time_of(node, side) / scale); };

  FlameGraph graph;
  for (const CallNode& node : nodes) {
    if (width_of(node) >= narrowest_box) graph.height = std::max(graph.height, (node.depth + 1) * row_pixels);
  }
  std::vector<double> lefts{0};  // of the next box at each depth
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const double width = width_of(nodes[i]);
    lefts.resize(nodes[i].depth + 1);
    const double left = lefts.back();
    lefts.back() += width;
    lefts.push_back(left);
    if (width < narrowest_box) continue;
    const FlameBox box = box_of(i);
    // An inner <svg> clips its label.
    graph.svg += fmt::format(R"(<svg x="{:.3f}%" y="{}" width="{:.3f}%" height="{}"><title>{}</title>)"
                             R"(<rect width="100%" height="100%" style="fill:{}"/>)",
                             left, graph.height - (nodes[i].depth + 1) * row_pixels, width, row_pixels,
                             markup_text(box.tooltip), box.colour);
    if (width > narrowest_label) graph.svg += R"(<text x="4" y="14">)" + markup_text(box.label) + "</text>";
    graph.svg += "</svg>\n";
  }
  return graph;
}

}  // namespace benchrun::runner
