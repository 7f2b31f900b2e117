#include "formats/html/history_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "base/text_values.hpp"
#include "formats/table/commit_tables.hpp"
#include "formats/table/parts.hpp"

namespace benchrun::runner {
namespace {

constexpr double left = 64, right = 450, top = 22, bottom = 150;
constexpr std::size_t most_charts = 500;

std::string shown(std::string_view text) { return markup_text(printable(text)); }

bool is_drawn(const HistoryValue& value) { return std::isfinite(value.change.fraction); }

class Chart {
 public:
  Chart(const History& history, const HistorySeries& series) : history_(history), series_(series) {
    for (const HistoryValue& value : series.values) {
      if (!is_drawn(value)) continue;
      least_ = std::min(least_, value.change.fraction);
      most_ = std::max(most_, value.change.fraction);
    }
    // One wide interval must not flatten the line, so intervals are cut off at the edge.
    const double margin = most_ / 8 - least_ / 8;
    least_ = std::max(-1.0, least_ - margin);
    most_ += margin;
  }

  void write(std::ostream& out) const {
    out << "<figure><figcaption>" << shown(subject_of(series_.id, series_.metric)) << " <small>"
        << shown(to_text(series_.values.back().change)) << " in all</small></figcaption>\n"
        << "<svg viewBox=\"0 0 480 172\" role=img aria-label=\"The change over time\">\n";
    write_axes(out);
    out << "<polyline class=series points=\"";
    for (const HistoryValue& value : series_.values) {
      if (is_drawn(value)) out << fmt::format("{:.1f},{:.1f} ", x(value.point), y(value.change.fraction));
    }
    out << "\"/>\n";
    for (const HistoryValue& value : series_.values) {
      if (is_drawn(value)) write_value(out, value);
    }
    out << "</svg></figure>\n";
  }

 private:
  double x(std::size_t point) const {
    return left + (right - left) * static_cast<double>(point) /
                      static_cast<double>(std::max<std::size_t>(history_.points.size(), 2) - 1);
  }
  double y(double change) const {
    return bottom - (bottom - top) * std::clamp((change - least_) / (most_ - least_), 0.0, 1.0);
  }

  std::string short_label(std::size_t point) const {
    const HistoryPoint& named = history_.points[point];
    return shown(named.commit.hash.empty() ? named.label.substr(0, 10) : named.commit.hash.substr(0, 8));
  }

  void write_axes(std::ostream& out) const {
    for (const double level : {0.0, least_, most_}) {
      if (level != 0 && std::abs(y(level) - y(0)) < 12) continue;
      out << fmt::format(
          R"(<path class={0} d="M{1} {2:.1f}H{3}"/><text class=tick x={4} y={5:.1f} text-anchor=end>{6}</text>)",
          level == 0 ? "zero" : "grid", left, y(level), right, left - 8, y(level) + 4,
          level == 0 ? "0%" : change_text(level));
    }
    const std::size_t last = history_.points.size() - 1;
    for (std::size_t point = 0; point <= last; point += last / 5 + 1)
      out << fmt::format("<text class=tick x={:.1f} y=167 text-anchor=middle>{}</text>\n", x(point),
                         short_label(point));
  }

  void write_value(std::ostream& out, const HistoryValue& value) const {
    const char* kind = !value.step                ? "plain"
                       : value.step->fraction > 0 ? "\"slower step\""
                                                  : "\"faster step\"";
    const double at = x(value.point);
    out << "<g class=" << kind << "><title>" << shown(history_.points[value.point].label) << '\n'
        << shown(score_text(value.score) + " " + series_.unit + ", " + to_text(value.change)) << "</title>";
    const auto [low, high] = value.change.confidence;
    if (!std::isnan(low) && !std::isnan(high))
      out << fmt::format(R"(<path class=whisker d="M{:.1f} {:.1f}V{:.1f}"/>)", at, y(low), y(high));
    out << fmt::format(R"(<circle class=dot cx="{:.1f}" cy="{:.1f}" r="{}"/>)", at, y(value.change.fraction),
                       value.step ? 4.5 : 3);
    if (value.step) {
      out << fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor={}>{} {}</text>)", at,
                         y(value.change.fraction) - 9, at > (left + right) / 2 ? "end" : "middle",
                         short_label(value.point), change_text(value.step->fraction));
    }
    out << "</g>\n";
  }

  const History& history_;
  const HistorySeries& series_;
  double least_ = -default_threshold;
  double most_ = default_threshold;
};

}  // namespace

void write_history_charts(std::ostream& out, const History& history) {
  std::vector<const HistorySeries*> order;
  order.reserve(history.series.size());
  for (const HistorySeries& series : history.series) order.push_back(&series);
  const auto total = [](const HistorySeries* series) {
    return is_drawn(series->values.back()) ? std::abs(series->values.back().change.fraction) : 0;
  };
  std::stable_sort(order.begin(), order.end(),
                   [&total](const auto* a, const auto* b) { return total(a) > total(b); });
  order.resize(std::min(order.size(), most_charts));

  out << "<section id=history>\n<h2>History</h2>\n<p class=hint>The change against the first point, with its "
         "99% "
         "interval; up is slower. The largest changes come first"
      << (order.size() < history.series.size() ? ", and the rest are in the table only." : ".")
      << (history.paired ? "" : " These runs were not paired.") << "</p>\n<div class=cards>\n";
  for (const HistorySeries* series : order) Chart(history, *series).write(out);
  out << "</div>\n</section>\n";
}

}  // namespace benchrun::runner
