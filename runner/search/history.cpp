#include "search/history.hpp"

namespace benchrun::runner {
namespace {

double half_width(const Change& change) {
  return (std::log1p(change.confidence[1]) - std::log1p(change.confidence[0])) / 2;
}

}  // namespace

void replace_rows(std::vector<Comparison>& rows, const std::vector<Comparison>& again) {
  for (Comparison replacement : again) {
    for (Comparison& row : rows) {
      if (!is_same_row(row, replacement)) continue;
      replacement.limits = row.limits;
      std::ranges::copy_if(row.warnings, std::back_inserter(replacement.warnings), is_about_limits);
      row = replacement;
    }
  }
}

std::vector<std::size_t> even_selection(std::size_t count, std::size_t most) {
  const std::size_t gaps = std::min(count, most) - 1;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i <= gaps; ++i) places.push_back((i * (count - 1) + gaps / 2) / gaps);
  return places;
}

void add_values(History& history, std::size_t reference, std::size_t point,
                const std::vector<Comparison>& rows) {
  for (const Comparison& row : rows) {
    HistorySeries* series = counterpart(history.series, row);
    if (series == nullptr) {
      const HistoryValue start{.point = reference, .change = {0, {0, 0}}, .verdict = "reference"};
      series = &history.series.emplace_back(HistorySeries{row.id, row.metric, row.unit, {start}});
    }
    if (std::isnan(series->values.front().score)) series->values.front().score = row.base_score;
    // The machine's speed drifts between comparisons, and only the ratio within one is free of that.
    const double ratio = is_unaffected(row) ? 1 : row.new_score / row.base_score;
    const double score =
        is_unaffected(row) || row.base_score > 0 ? series->values.front().score * ratio : row.new_score;
    const Change change = is_unaffected(row) ? Change{0, {0, 0}} : Change{row.change, row.change_confidence};
    series->values.push_back({point, score, change, std::string(name_of(row.verdict))});
  }
  std::stable_sort(
      history.series.begin(), history.series.end(),
      [](const HistorySeries& a, const HistorySeries& b) { return naturally_before(a.id.name, b.id.name); });
}

std::vector<Comparison> possible_steps(const History& history, const std::vector<Comparison>& rows) {
  return those(rows, [&history](const Comparison& row) {
    const std::vector<HistoryValue>& values = counterpart(history.series, row)->values;
    const Change& before = values[values.size() - 2].change;
    const Change& now = values.back().change;
    const double difference = std::abs(std::log1p(now.fraction) - std::log1p(before.fraction));
    const double error = std::hypot(half_width(before), half_width(now));
    return difference + error > row.threshold && (difference > row.threshold / 2 || error > row.threshold);
  });
}

void add_steps(History& history, const std::vector<Comparison>& rows) {
  for (const Comparison& row : rows) {
    HistoryValue& value = counterpart(history.series, row)->values.back();
    const Change change{row.change, row.change_confidence};
    if (is_change(row.verdict)) value.step = change;
    if (row.verdict == Verdict::unresolved) value.open_step = change;
  }
}

void note_later_base(Comparison& row, const Commit& base) {
  row.note += (row.note.empty() ? "" : "; ") + ("held against " + to_text(base) + ", the first to have it");
}

}  // namespace benchrun::runner
