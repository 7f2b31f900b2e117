#include "explain/call_nodes.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace benchrun::runner::explain {

std::vector<CallNode> call_nodes(const Profile& profile, double base_ns) {
  constexpr std::size_t deepest = 48;
  constexpr double least_drawn = 0.004;
  // A path sorts before those that continue it.
  std::map<std::vector<std::string_view>, std::array<double, 2>> leaves;
  double total = 0;
  for (const SampledStack& stack : profile.stacks) {
    std::vector<std::string_view> path;
    for (const std::uint32_t call : stack.calls) {
      const std::string_view name = profile.calls[call].name;
      if (path.size() < deepest && (path.empty() || path.back() != name)) path.push_back(name);
    }
    leaves[path][stack.side] += profile.time_of(stack) * base_ns;
    total += profile.time_of(stack) * base_ns;
  }
  std::vector<CallNode> nodes;
  std::vector<std::size_t> open;
  for (const auto& [path, times] : leaves) {
    std::size_t shared = 0;
    while (shared < std::min(open.size(), path.size()) && nodes[open[shared]].name == path[shared]) ++shared;
    for (open.resize(shared); open.size() < path.size(); open.push_back(nodes.size() - 1))
      nodes.push_back({std::string(path[open.size()]), open.size()});
    for (const std::size_t index : open) {
      nodes[index].base_ns += times[0];
      nodes[index].new_ns += times[1];
    }
  }
  std::erase_if(
      nodes, [total](const CallNode& node) { return node.base_ns + node.new_ns < least_drawn * total / 2; });
  return nodes;
}

}  // namespace benchrun::runner::explain
