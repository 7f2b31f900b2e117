#include "formats/html/flame_graphs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include "base/text_values.hpp"
#include "formats/table/explanation_notes.hpp"
#include "formats/table/parts.hpp"
#include "model/explanation.hpp"

namespace benchrun::runner {
namespace {

constexpr int row_pixels = 20;
constexpr double narrowest_percent = 0.15;

std::string escaped(const std::string& text) { return markup_text(printable(text)); }

double time_of(const CallNode& node, std::size_t side) {
  const double ns = side == 0 ? node.base_ns : node.new_ns;
  return std::isfinite(ns) && ns > 0 ? ns : 0;
}

// Both sides on one scale, so that a function that only one of them has shows too.
class FlameGraphs {
 public:
  explicit FlameGraphs(const std::vector<CallNode>& nodes) : nodes_(nodes), own_changes_(nodes.size()) {
    std::vector<std::size_t> callers;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const double change = time_of(nodes[i], 1) - time_of(nodes[i], 0);
      callers.resize(nodes[i].depth);
      own_changes_[i] += change;
      if (!callers.empty()) own_changes_[callers.back()] -= change;
      if (callers.empty()) totals_ = {totals_[0] + time_of(nodes[i], 0), totals_[1] + time_of(nodes[i], 1)};
      callers.push_back(i);
    }
    for (const double change : own_changes_) largest_change_ = std::max(largest_change_, std::abs(change));
  }

  void write(std::ostream& out, std::size_t side) const {
    const double scale_ns = std::max(totals_[0], totals_[1]);
    if (!(totals_[side] > 0)) return;
    std::string boxes;
    std::size_t rows = 0;
    std::vector<double> lefts{0};  // of the next box at each depth
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const CallNode& node = nodes_[i];
      const double width = 100 * time_of(node, side) / scale_ns;
      lefts.resize(node.depth + 1);
      const double left = lefts.back();
      lefts.back() += width;
      lefts.push_back(left);
      if (width < narrowest_percent) continue;
      rows = std::max(rows, node.depth + 1);
      const double strength = largest_change_ > 0 ? std::abs(own_changes_[i]) / largest_change_ : 0;
      boxes += fmt::format(
          "<div class={} style=\"left:{:.2f}%;width:{:.2f}%;bottom:{}px;--strength:{:.2f}\" title=\"{}: {} → "
          "{}\">{}</div>\n",
          own_changes_[i] > 0 ? "grew" : "shrank", left, width, node.depth * row_pixels, strength,
          escaped(node.name), nanoseconds_text(time_of(node, 0), scale_ns),
          nanoseconds_text(time_of(node, 1), scale_ns), escaped(node.name));
    }
    out << fmt::format(
        "<div class=flames style=\"height:{}px\">\n{}</div>\n<p class=hint>{}: {} of CPU time per "
        "operation</p>\n",
        rows * row_pixels, boxes, side == 0 ? "Base" : "New", nanoseconds_text(totals_[side], scale_ns));
  }

 private:
  const std::vector<CallNode>& nodes_;
  std::vector<double> own_changes_;  // without those of the callees
  std::array<double, 2> totals_{};
  double largest_change_ = 0;
};

}  // namespace

void write_explanations(std::ostream& out, const ComparisonDocument& report) {
  const std::vector<const Comparison*> rows = explained_rows(report);
  if (rows.empty()) return;
  out << "<section id=explanations>\n<h2>Where the time went</h2>\n<p class=hint>Differential flame graphs. "
         "A box is as wide "
         "as its time, and stands on its caller. It is red where its own time grew, and green where it "
         "shrank.</p>\n<div>\n";
  for (const Comparison* row : rows) {
    const std::string subject = escaped(subject_of(*row));
    out << "<figure data-subject=\"" << subject << "\"><figcaption><b>" << subject << ":</b> "
        << escaped(row->explanation->sentence) << "</figcaption>\n";
    const FlameGraphs graphs(row->explanation->calls);
    graphs.write(out, 1);
    graphs.write(out, 0);
    out << "</figure>\n";
  }
  out << "</div>\n</section>\n";
}

}  // namespace benchrun::runner
