#include "profilers/stack/flame_graph.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "base/text_values.hpp"
#include "profilers/sampling/symbols.hpp"

namespace benchrun::runner {
namespace {

constexpr double graph_width = 1180;
constexpr double narrowest_box = 0.3;
constexpr int margin = 10;
constexpr int row_height = 20;
constexpr int title_height = 40;

// Grey for what is no function; otherwise a warm colour that is the same wherever the name appears.
std::string colour_of(const std::string& name) {
  if (name.starts_with('[')) return "hsl(210,20%,82%)";
  const std::size_t hash = std::hash<std::string>()(name);
  return fmt::format("hsl({},85%,{}%)", 8 + hash % 42, 64 + hash / 42 % 12);
}

struct BoxWriter {
  using Stack = NamedStacks::const_iterator;

  // The stacks are sorted, so those that share a caller stand together.
  void write(Stack first, Stack last, std::size_t depth, std::uint64_t left) const {
    while (first != last) {
      if (first->first.size() <= depth) {
        left += first++->second;
        continue;
      }
      const std::string& name = first->first[depth];
      std::uint64_t weight = 0;
      auto next = first;
      for (; next != last && next->first[depth] == name; ++next) weight += next->second;
      if (graph_width * share(weight) >= narrowest_box) {
        box(name, depth, left, weight);
        write(first, next, depth + 1, left);
      }
      left += weight;
      first = next;
    }
  }

  // An inner <svg> clips its label.
  void box(const std::string& name, std::size_t depth, std::uint64_t left, std::uint64_t weight) const {
    const auto label = [&](const std::string& text) {
      return fmt::format("{} ({:.1f}%)", markup_text(text), 100 * share(weight));
    };
    const double width = graph_width * share(weight);
    out << fmt::format(R"(<svg x="{:.2f}" y="{}" width="{:.2f}" height="{}"><title>{}</title>)"
                       R"(<rect width="100%" height="100%" fill="{}"/>)",
                       margin + graph_width * share(left), title_height + (rows - 1 - depth) * row_height,
                       width, row_height, label(name), colour_of(name));
    if (width > 2 * margin)
      out << R"(<text x="4" y="14">)" << label(without_template_arguments(name)) << "</text>";
    out << "</svg>\n";
  }

  double share(std::uint64_t weight) const {
    return static_cast<double>(weight) / static_cast<double>(total);
  }

  std::ostream& out;
  std::uint64_t total = 0;
  std::size_t rows = 0;
};

}  // namespace

void write_folded(std::ostream& out, const NamedStacks& stacks) {
  for (const auto& [names, weight] : stacks) {
    std::vector<std::string> frames = names;
    for (std::string& name : frames) std::replace(name.begin(), name.end(), ';', ',');
    out << fmt::format("{} {}\n", fmt::join(frames, ";"), weight);
  }
}

void write_flame_graph(std::ostream& out, const std::string& title, const NamedStacks& stacks) {
  BoxWriter boxes{out};
  for (const auto& [names, weight] : stacks) {
    boxes.total += weight;
    boxes.rows = std::max(boxes.rows, names.size());
  }
  out << fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" style="background:white">
<title>{2}</title>
<style>text{{font:12px monospace}} rect{{stroke:white}} svg svg:hover rect{{stroke:black}}</style>
<text x="{3}" y="24" style="font:bold 15px sans-serif">{2}</text>
)",
                     graph_width + 2 * margin, title_height + boxes.rows * row_height + margin,
                     markup_text(title), margin);
  boxes.write(stacks.begin(), stacks.end(), 0, 0);
  out << "</svg>\n";
}

}  // namespace benchrun::runner
